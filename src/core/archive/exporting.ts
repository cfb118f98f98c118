import { isoTime } from '../../base/clock.js';
import { salvage } from '../../store/history/paging.js';
import { unseenMailIn } from '../../store/mail.js';
import type { ChatRoom } from '../../store/rooms.js';
import type { Context } from '../config/context.js';
import { type MessageJson, messageJson } from '../messages/json.js';
import { SYSTEM } from '../messages/names.js';

export interface RoomExport {
  projectPath: string;
  messages: MessageJson[];
  createdAt: string;
  /** The time of each sender's last message. */
  lastSeen: Record<string, string>;
}

/** `lost` holds the numbers of the messages that damage kept out of the file. */
export async function exportMessages(
  { store }: Context,
  room: ChatRoom,
): Promise<{ file: RoomExport; lost: number[] }> {
  const saved = await salvage(store, room.key);
  const messages = saved.messages.map(messageJson);
  const spoken = messages.filter(({ sender }) => sender !== SYSTEM);
  const lastSeen = Object.fromEntries(spoken.map(({ sender, timestamp }) => [sender, timestamp]));
  const createdAt = isoTime(room.createdAt);
  return { file: { projectPath: room.path, messages, createdAt, lastSeen }, lost: saved.lost };
}

export async function whoHasUnseenMail({ store }: Context, room: ChatRoom): Promise<string[]> {
  return [...new Set((await store.read((tx) => unseenMailIn(tx, room.key))).map(({ name }) => name))];
}
