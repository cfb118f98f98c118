import { activeAgents } from '../store/agents.js';
import { deleteEditsBefore } from '../store/edits.js';
import { expireSetAside } from '../store/mail.js';
import { deleteNotesSeenBefore } from '../store/notes.js';
import { deleteUnusedRooms } from '../store/rooms.js';
import type { Tx } from '../store/store.js';
import { lapseClaims } from './lapsing.js';
import { DAY } from './limits.js';
import { dropEnded } from './presence.js';

/** With no daemon, the whole store is tidied whenever a session starts or rooms are listed. */
export async function tidy(tx: Tx): Promise<void> {
  await dropEnded(tx, await activeAgents(tx));
  await lapseClaims(tx);
  await deleteNotesSeenBefore(tx, tx.now - DAY);
  await deleteEditsBefore(tx, tx.now - DAY);
  await deleteUnusedRooms(tx, tx.now - DAY);
  await expireSetAside(tx, tx.now - 30 * DAY);
}
