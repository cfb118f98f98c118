// The keys that the dashboard gives its sends and new tasks, so that a repeated one is known.
import { insert } from './sql.js';
import type { Tx } from './store.js';

/** The number of the message or task that was made with this key. */
export async function sentWithKey(tx: Tx, room: number, key: string): Promise<number | undefined> {
  return (await tx.get<{ id: number }>('SELECT id FROM send_keys WHERE room = $1 AND key = $2', room, key))?.id;
}

export function insertSendKey(tx: Tx, room: number, key: string, id: number): Promise<void> {
  return insert(tx, 'send_keys', { room, key, id, sentAt: tx.now });
}

export function expireSendKeys(tx: Tx, before: number): Promise<void> {
  return tx.run('DELETE FROM send_keys WHERE sent_at < $1', before);
}
