import { activeAgents } from '../../store/agents.js';
import { deleteEditsBefore } from '../../store/edits.js';
import { expireSetAside } from '../../store/mail.js';
import { deleteNotesSeenBefore } from '../../store/notes.js';
import { deleteUnusedRooms } from '../../store/rooms.js';
import type { Store, Tx } from '../../store/store.js';
import { dropEnded, hasEnded } from '../agents/presence.js';
import { hasLapsedClaims, lapseClaims } from '../claims/lapsing.js';
import { DAY } from '../limits.js';

/** With no daemon, the whole store is tidied whenever a session starts or rooms are listed. */
export async function tidy(tx: Tx): Promise<void> {
  tx.reach();
  await dropEnded(tx, await activeAgents(tx));
  await lapseClaims(tx);
  await deleteNotesSeenBefore(tx, tx.now - DAY);
  await deleteEditsBefore(tx, tx.now - DAY);
  await deleteUnusedRooms(tx, tx.now - DAY);
  await expireSetAside(tx, tx.now - 30 * DAY);
}

/** For those who only watch: takes the write lock only if an agent has died or a claim has lapsed. */
export async function catchUp(store: Store): Promise<void> {
  const stale = await store.read(
    async (tx) => (await activeAgents(tx)).some((agent) => hasEnded(agent, tx.now)) || hasLapsedClaims(tx),
  );
  if (stale) await store.write(tidy);
}
