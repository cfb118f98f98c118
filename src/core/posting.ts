import { append } from '../store/history.js';
import type { Message, NewMessage } from '../store/message.js';
import { updateRoom } from '../store/rooms.js';
import type { Tx } from '../store/store.js';
import { SYSTEM } from './names.js';
import { prune } from './retention.js';

/** Stores one message and prunes the room. */
export async function post(tx: Tx, key: number, message: NewMessage): Promise<Message> {
  const room = await append(tx, key, [message]);
  if (room.usedAt === null && message.origin !== 'notice') await updateRoom(tx, key, { usedAt: tx.now });
  await prune(tx, room);
  return { ...message, id: room.lastId };
}

export function postNotice(tx: Tx, room: number, content: string): Promise<Message> {
  return post(tx, room, { origin: 'notice', sender: SYSTEM, type: 'system', timestamp: tx.now, content });
}
