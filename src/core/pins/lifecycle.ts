import { type Standing, updateAgent } from '../../store/agents.js';
import { addNote } from '../../store/notes.js';
import { deletePinsIn, hasHadPinsRemoved, pinsIn } from '../../store/pins.js';
import type { Tx } from '../../store/store.js';
import { livingIn } from '../agents/presence.js';
import type { Lifecycle } from '../lifecycle.js';
import { adoptPins } from './archiving.js';
import { pinId } from './pins.js';

/** The room has pins that some of its agents have not seen, so each is briefed again at its next prompt. */
export async function briefAgain(tx: Tx, room: number): Promise<void> {
  for (const agent of await livingIn(tx, room)) await updateAgent(tx, agent, { briefed: 0 });
}

export const pinsLifecycle: Lifecycle = {
  // The notes of removals went to the session that had taken its name over.
  async sessionResumed(tx, agent, past) {
    for (const { room } of JSON.parse(past.standing) as Standing[]) {
      if (!(await hasHadPinsRemoved(tx, room))) continue;
      const left = (await pinsIn(tx, room)).map(pinId).join(', ') || 'none';
      await addNote(tx, room, agent.key, `Some pins have been removed. Those that still hold: ${left}.`);
    }
  },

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
