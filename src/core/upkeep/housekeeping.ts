import { DAY, steadyNow } from '../../base/clock.js';
import { processExists } from '../../base/processes.js';
import { activeAgents } from '../../store/agents.js';
import { deleteBellsBefore } from '../../store/bells.js';
import { getRoom } from '../../store/rooms.js';
import type { Transactions, Tx } from '../../store/store.js';
import { pendingLeftovers } from '../../store/summaries.js';
import { hasEnded } from '../agents/presence.js';
import { pidOfBell } from '../agents/session.js';
import { BOOKKEEPING_MS, tryToWrite } from '../bookkeeping.js';
import { lapsedHolders } from '../claims/lapsing.js';
import type { Context } from '../config/context.js';
import { handOnLeftovers } from '../guard/leftovers.js';
import { messageCount } from '../rooms/rooms.js';
import { CONCEPTS } from './concepts.js';
import { forgetJournals, journalsOfRoom, tidyJournals } from './journals.js';
import { dropEnded } from './leaving.js';

/** With no daemon, the whole store is tidied by each server, when it starts and then hourly, and when rooms are listed. */
export async function tidy(tx: Tx): Promise<void> {
  tx.lock();
  await dropEnded(tx, await activeAgents(tx));
  for (const concept of CONCEPTS) await concept.tidy?.(tx);
}

/** For those who only watch: takes the write lock only if an agent has died or a claim has lapsed, and does without if it cannot. */
export async function tidyIfStale(context: Context, store: Transactions = context.store): Promise<void> {
  const [stale, pending] = await store.read(async (tx) => {
    const [agents, lapsed, leftovers] = await Promise.all([
      activeAgents(tx),
      lapsedHolders(tx),
      pendingLeftovers(tx, ''),
    ]);
    return [lapsed.length > 0 || agents.some((agent) => hasEnded(agent, tx.now)), leftovers.length > 0];
  });
  if (stale) await tryToWrite(store.write(tidy, undefined, steadyNow() + BOOKKEEPING_MS));
  if (stale || pending) await handOnLeftovers(context);
}

/** Tidies the store, and the files in the home that belong to sessions long gone. */
export async function tidyHome(context: Context, deadline?: number): Promise<void> {
  const { store, settings } = context;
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
  deleteBellsBefore(settings.home, Date.now() - 7 * DAY, isInUse);
  await tidyJournals(context);
}

/** Deletes a room's history, tasks and pins, and its journals on this machine, and returns how many messages that was. The room itself stays. */
export async function forgetRoom({ store, settings }: Context, key: number): Promise<number> {
  const { deleted, journals } = await store.write(async (tx) => {
    const [room, journals] = await Promise.all([getRoom(tx, key), journalsOfRoom(tx, settings, key)]);
    for (const concept of CONCEPTS) await concept.roomForgotten?.(tx, room);
    tx.changed(key);
    return { deleted: messageCount(room), journals };
  });
  await forgetJournals(settings.home, journals);
  return deleted;
}
