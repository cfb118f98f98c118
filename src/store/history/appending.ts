// Writes a room's messages. The newest are rows, and older ones are sealed into compressed blocks.

import { type ChatRoom, takeIds, updateRoom } from '../rooms.js';
import type { Tx } from '../store.js';
import { BLOCK_MESSAGES, writeBlocks } from './blocks.js';
import { type MessageRow, type NewMessage, parseRow } from './message.js';

/** So many of the newest messages always stay rows, so that everyday reads unpack nothing. */
const MIN_ROWS = 32;

/** Adds messages at the end. Returns the room as it then is: the last of them has its `lastId`. */
export async function append(tx: Tx, key: number, messages: NewMessage[]): Promise<ChatRoom> {
  const room = await takeIds(tx, key, messages.length);
  let id = room.lastId - messages.length;
  for (const message of messages) {
    await tx.run('INSERT INTO messages (room, id, body) VALUES ($1, $2, $3)', key, ++id, JSON.stringify(message));
    const firstRow = Math.max(room.sealedId + 1, room.firstId);
    if (id - firstRow + 1 >= BLOCK_MESSAGES + MIN_ROWS) room.sealedId = await seal(tx, key, firstRow);
  }
  tx.changed(key);
  return room;
}

async function seal(tx: Tx, room: number, firstId: number): Promise<number> {
  const sealedId = firstId + BLOCK_MESSAGES - 1;
  const rows = await tx.all<MessageRow>(
    'SELECT id, body FROM messages WHERE room = $1 AND id <= $2 ORDER BY id',
    room,
    sealedId,
  );
  await writeBlocks(tx, room, firstId, rows.map(parseRow));
  await tx.run('DELETE FROM messages WHERE room = $1 AND id <= $2', room, sealedId);
  await updateRoom(tx, room, { sealedId });
  return sealedId;
}

/** Makes `firstId` the oldest kept message. A block is deleted when the last of its messages goes. */
export async function dropBefore(tx: Tx, { key, sealedId }: ChatRoom, firstId: number): Promise<void> {
  await updateRoom(tx, key, { firstId });
  if (firstId > sealedId + 1) await tx.run('DELETE FROM messages WHERE room = $1 AND id < $2', key, firstId);
  await tx.run('DELETE FROM blocks WHERE room = $1 AND last_id < $2', key, firstId);
}
