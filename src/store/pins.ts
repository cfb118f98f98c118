import { columns, insert } from './sql.js';
import type { Tx } from './store.js';

export interface Pin {
  room: number;
  id: number;
  text: string;
  author: string;
  createdAt: number;
}

const PIN = columns<Pin>('pins', ['room', 'id', 'text', 'author', 'createdAt']);

export async function hasHadPinsRemoved(tx: Tx, room: number): Promise<boolean> {
  const sql = 'SELECT 1 FROM rooms WHERE key = $1 AND last_pin > (SELECT COUNT(*) FROM pins WHERE room = $1)';
  return (await tx.get(sql, room)) !== undefined;
}

export function pinsIn(tx: Tx, room: number): Promise<Pin[]> {
  return tx.all(`SELECT ${PIN} FROM pins WHERE room = $1 ORDER BY id`, room);
}

export function insertPin(tx: Tx, pin: Pin): Promise<void> {
  return insert(tx, 'pins', { ...pin });
}

export function deletePin(tx: Tx, { room, id }: Pin): Promise<void> {
  tx.changed(room);
  return tx.run('DELETE FROM pins WHERE room = $1 AND id = $2', room, id);
}

export function deletePinsIn(tx: Tx, room: number): Promise<void> {
  return tx.run('DELETE FROM pins WHERE room = $1', room);
}
