import { updateAgent } from '../../store/agents.js';
import { deletePinsIn, pinsIn } from '../../store/pins.js';
import type { Tx } from '../../store/store.js';
import { livingIn } from '../agents/presence.js';
import type { Lifecycle } from '../lifecycle.js';
import { adoptPins } from './archiving.js';

/** The room has pins that some of its agents have not seen, so each is briefed again at its next prompt. */
export async function briefAgain(tx: Tx, room: number): Promise<void> {
  for (const agent of await livingIn(tx, room)) await updateAgent(tx, agent, { briefed: 0 });
}

export const pinsLifecycle: Lifecycle = {
  async roomsMerged(tx, { from, into }) {
    await adoptPins(tx, into.key, await pinsIn(tx, from.key));
    await deletePinsIn(tx, from.key);
    if ((await pinsIn(tx, into.key)).length > 0) await briefAgain(tx, into.key);
  },

  async agentChangedRoom(tx, _from, { room }) {
    if ((await pinsIn(tx, room)).length > 0) await briefAgain(tx, room);
  },

  roomForgotten: (tx, room) => deletePinsIn(tx, room.key),
};
