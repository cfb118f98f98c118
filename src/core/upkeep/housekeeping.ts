import { DAY, steadyNow } from '../../base/clock.js';
import { processExists } from '../../base/processes.js';
import { activeAgents } from '../../store/agents.js';
import { deleteBellsBefore } from '../../store/bells.js';
import { pendingLeftovers } from '../../store/leftovers.js';
import { getRoom } from '../../store/rooms.js';
import type { Transactions, Tx } from '../../store/store.js';
import { hasEnded } from '../agents/presence.js';
import { pidOfBell } from '../agents/session.js';
import { BOOKKEEPING_MS, tryToWrite } from '../bookkeeping.js';
import { lapsedHolders } from '../claims/lapsing.js';
import type { Context } from '../config/context.js';
import type { Settings } from '../config/settings.js';
import { deleteCopiesOfRoom, pruneCopies, roomTag } from '../guard/copies.js';
import { deleteIntentsBefore } from '../guard/intents.js';
import { handOnLeftovers } from '../guard/leftovers.js';
import { messageCount } from '../rooms/rooms.js';
import { CONCEPTS } from './concepts.js';
import { dropEnded } from './leaving.js';

/** With no daemon, the whole store is tidied by each server, when it starts and then hourly, and when rooms are listed. */
export async function tidy(tx: Tx): Promise<void> {
  tx.lock();
  await dropEnded(tx, await activeAgents(tx));
  for (const concept of CONCEPTS) await concept.tidy?.(tx);
}

/** For those who only watch: takes the write lock only if an agent has died or a claim has lapsed, and does without if it cannot. */
export async function tidyIfStale({ store, settings }: { store: Transactions; settings: Settings }): Promise<void> {
  const [stale, pending] = await store.read(async (tx) => {
    const [agents, lapsed, leftovers] = await Promise.all([
      activeAgents(tx),
      lapsedHolders(tx),
      pendingLeftovers(tx, ''),
    ]);
    return [lapsed.length > 0 || agents.some((agent) => hasEnded(agent, tx.now)), leftovers.length > 0];
  });
  if (stale) await tryToWrite(store.write(tidy, undefined, steadyNow() + BOOKKEEPING_MS));
  if (stale || pending) await handOnLeftovers({ store, settings });
}

/** Tidies the store, and the files in the home that belong to sessions long gone. */
export async function tidyHome({ store, settings }: Context, deadline?: number): Promise<void> {
  const agents = await store.write(
    async (tx) => {
      await tidy(tx);
      return activeAgents(tx);
    },
    undefined,
    deadline,
  );
  // The home may hold the bells of sessions on another store too, which only their process can vouch for.
  const isInUse = (bell: string): boolean => {
    const pid = pidOfBell(bell);
    return agents.some((agent) => agent.bell === bell) || (pid !== undefined && processExists(pid));
  };
  deleteIntentsBefore(settings.home, Date.now() - 7 * DAY);
  pruneCopies(settings.home);
  deleteBellsBefore(settings.home, Date.now() - 7 * DAY, isInUse);
}

/** Deletes a room's history, tasks and pins, and this machine's copies of its agents' work, and returns how many messages that was. The room itself stays. */
export async function forgetRoom({ store, settings }: Context, key: number): Promise<number> {
  const deleted = await store.write(async (tx) => {
    const room = await getRoom(tx, key);
    for (const concept of CONCEPTS) await concept.roomForgotten?.(tx, room);
    tx.changed(key);
    return messageCount(room);
  });
  deleteCopiesOfRoom(settings.home, roomTag(store, key));
  return deleted;
}
