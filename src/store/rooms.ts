import { columns, insertReturning, required, update } from './sql.js';
import type { Tx } from './store.js';

export interface ChatRoom {
  /** What other tables know the room by. Unlike `id`, it stays the same through `init`. */
  key: number;
  id: string;
  path: string;
  /** Where `path` is, in a store that machines share. */
  machine: string;
  createdAt: number;
  activeAt: number;
  /** When it first held more than notices. */
  usedAt: number | null;
  /** The kept messages are numbered `firstId` to `lastId`, without a gap. */
  firstId: number;
  lastId: number;
  /** Messages up to this number are in blocks. */
  sealedId: number;
  /** How many messages of chatter it has ever had. */
  chatter: number;
  /** When its worktrees may next be compared. */
  scanAfter: number;
  /** The last limit that a setting gave it. */
  retention: number | null;
  /** The limit that an import raised it to. */
  importRetention: number | null;
}

const ROOM = columns<ChatRoom>('rooms', [
  'key',
  'id',
  'path',
  'machine',
  'createdAt',
  'activeAt',
  'usedAt',
  'firstId',
  'lastId',
  'sealedId',
  'chatter',
  'scanAfter',
  'retention',
  'importRetention',
]);

export async function getRoom(tx: Tx, key: number): Promise<ChatRoom> {
  return required(await tx.get<ChatRoom>(`SELECT ${ROOM} FROM rooms WHERE key = $1`, key), 'rooms');
}

const BY_ID = `SELECT ${ROOM} FROM rooms WHERE id = $1`;

export function roomById(tx: Tx, id: string): Promise<ChatRoom | undefined> {
  return tx.get(BY_ID, id);
}

export function roomByPath(tx: Tx, path: string): Promise<ChatRoom | undefined> {
  return tx.get(
    `SELECT ${ROOM} FROM rooms WHERE path = $1 AND machine = $2 ORDER BY active_at DESC LIMIT 1`,
    path,
    tx.machine,
  );
}

export function allRooms(tx: Tx): Promise<ChatRoom[]> {
  return tx.all(`SELECT ${ROOM} FROM rooms ORDER BY active_at DESC, key DESC`);
}

export function insertRoom(tx: Tx, id: string, path: string): Promise<ChatRoom> {
  tx.lock();
  return insertReturning(tx, 'rooms', { id, path, machine: tx.machine, createdAt: tx.now, activeAt: tx.now }, ROOM);
}

export function updateRoom(tx: Tx, key: number, changes: Partial<ChatRoom>): Promise<void> {
  return update(tx, 'rooms', { key }, changes);
}

const TAKE_IDS = `UPDATE rooms SET last_id = last_id + $2, active_at = $3 WHERE key = $1 RETURNING ${ROOM}`;

/** Takes the room's next `count` message numbers, and returns the room as it then is. */
export async function takeIds(tx: Tx, key: number, count: number): Promise<ChatRoom> {
  tx.lock(key);
  return required(await tx.get<ChatRoom>(TAKE_IDS, key, count, tx.now), 'rooms');
}

export function deleteUnusedRooms(tx: Tx, quietSince: number): Promise<void> {
  return tx.run(
    `DELETE FROM rooms WHERE used_at IS NULL AND active_at < $1
     AND NOT EXISTS (SELECT 1 FROM members WHERE room = rooms.key AND present = 1)`,
    quietSince,
  );
}

export async function hasRoom(tx: Tx, key: number): Promise<boolean> {
  return (await tx.get('SELECT 1 FROM rooms WHERE key = $1', key)) !== undefined;
}

/** Takes the room's next number for a task or pin, or `wanted` if that has not been reached yet. The room is in use from then on. */
export async function takeNumber(tx: Tx, key: number, counter: 'last_task' | 'last_pin', wanted = 0): Promise<number> {
  tx.changed(key);
  const sql = `UPDATE rooms SET ${counter} = CASE WHEN ${counter} < $2 THEN $2 ELSE ${counter} + 1 END,
    used_at = COALESCE(used_at, $3), active_at = $3 WHERE key = $1 RETURNING ${counter} AS number`;
  return required(await tx.get<{ number: number }>(sql, key, wanted, tx.now), 'rooms').number;
}
