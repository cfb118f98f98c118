// What has been done once and must not be done again: a send or a new task from the dashboard, or the import of a file.
import { DAY } from '../base/clock.js';
import { insert } from './sql.js';
import type { Tx } from './store.js';

/** The number of the message or task that was made with this key. */
export async function madeWithKey(tx: Tx, room: number, key: string): Promise<number | undefined> {
  return (await tx.get<{ id: number }>('SELECT id FROM request_keys WHERE room = $1 AND key = $2', room, key))?.id;
}

export function insertKey(tx: Tx, room: number, key: string, id: number): Promise<void> {
  return insert(tx, 'request_keys', { room, key, id, expiresAt: tx.now + 30 * DAY });
}

export function expireKeys(tx: Tx): Promise<void> {
  return tx.run('DELETE FROM request_keys WHERE expires_at < $1', tx.now);
}

/** False if the room has had this file before. Its key lasts as long as the room's history. */
export async function recordImport(tx: Tx, room: number, digest: string): Promise<boolean> {
  const key = `import ${digest}`;
  if ((await madeWithKey(tx, room, key)) !== undefined) return false;
  await insert(tx, 'request_keys', { room, key, id: 0 });
  return true;
}

export function deleteImports(tx: Tx, room: number): Promise<void> {
  return tx.run('DELETE FROM request_keys WHERE room = $1 AND expires_at IS NULL', room);
}
