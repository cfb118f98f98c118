import { append } from '../../store/history/appending.js';
import type { Message, NewMessage } from '../../store/history/message.js';
import { insertMail } from '../../store/mail.js';
import { countChatter } from '../../store/members.js';
import { type ChatRoom, updateRoom } from '../../store/rooms.js';
import type { Tx } from '../../store/store.js';
import { prune } from '../rooms/retention.js';
import { isChatter } from './chatter.js';
import { SYSTEM } from './names.js';

export interface Recipient {
  key: number;
  name: string;
  session: number;
  active: boolean;
}

/** Stores one message, as mail for its recipients, and prunes the room. */
export async function post(tx: Tx, key: number, given: NewMessage, recipients: Recipient[] = []): Promise<Message> {
  const mailFor = recipients.map((recipient) => recipient.key);
  const message = { ...given, mailFor: mailFor.length > 0 ? mailFor : undefined };
  const room = await append(tx, key, [message]);
  for (const { key: agent, name, session, active } of recipients) {
    await insertMail(tx, { room: key, id: room.lastId, agent, name, session, seenAt: null, nudged: active ? 0 : 1 });
  }
  if (isChatter(message))
    await countChatter(tx, key, message.agent === undefined ? mailFor : [message.agent, ...mailFor]);
  if (room.usedAt === null) await updateRoom(tx, key, { usedAt: tx.now });
  await prune(tx, room);
  return { ...message, id: room.lastId };
}

export function notice({ now }: Tx, content: string): NewMessage {
  return { origin: 'notice', sender: SYSTEM, type: 'system', timestamp: now, content };
}

/** Returns the room as it then is: the last of them has its `lastId`. */
export async function postNotices(tx: Tx, key: number, ...contents: string[]): Promise<ChatRoom> {
  const notices = contents.map((content) => notice(tx, content));
  const room = await append(tx, key, notices);
  await prune(tx, room);
  return room;
}
