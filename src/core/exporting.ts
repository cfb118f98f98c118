import { unseenMailIn } from '../store/mail.js';
import { scan } from '../store/paging.js';
import type { ChatRoom } from '../store/rooms.js';
import type { Context } from './context.js';
import { type MessageJson, messageJson } from './message-json.js';
import { SYSTEM } from './names.js';

export interface RoomExport {
  projectPath: string;
  messages: MessageJson[];
  createdAt: string;
  /** The time of each sender's last message. */
  lastSeen: Record<string, string>;
}

export function exportRoom({ store }: Context, room: ChatRoom): Promise<RoomExport> {
  return store.read(async (tx) => {
    const messages: MessageJson[] = [];
    for await (const message of scan(tx, room.key, { from: 'oldest' })) messages.push(messageJson(message));
    const spoken = messages.filter(({ sender }) => sender !== SYSTEM);
    const lastSeen = Object.fromEntries(spoken.map(({ sender, timestamp }) => [sender, timestamp]));
    return { projectPath: room.path, messages, createdAt: new Date(room.createdAt).toISOString(), lastSeen };
  });
}

export async function whoHasUnseenMail({ store }: Context, room: ChatRoom): Promise<string[]> {
  return [...new Set((await store.read((tx) => unseenMailIn(tx, room.key))).map(({ name }) => name))];
}
