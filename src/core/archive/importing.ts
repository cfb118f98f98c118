import { createHash } from 'node:crypto';
import { append } from '../../store/history/appending.js';
import type { NewMessage } from '../../store/history/message.js';
import { scan } from '../../store/history/paging.js';
import { recordImport } from '../../store/request-keys.js';
import { type ChatRoom, getRoom, updateRoom } from '../../store/rooms.js';
import type { Tx } from '../../store/store.js';
import { livingIn } from '../agents/presence.js';
import type { Settings } from '../config/settings.js';
import { raiseRetentionToFit, settleRetention } from '../rooms/retention.js';
import { messageCount } from '../rooms/rooms.js';
import type { RoomFile } from './room-file.js';

const PROGRESS_STEP = 2000;

export type Progress = (done: number, total: number) => void;

/** The same for a message in its first room and in every room that it was exported and imported into. */
function fingerprint({ sender, timestamp, content }: NewMessage, sourceId: string | undefined): string {
  return createHash('sha256')
    .update(JSON.stringify([sourceId, sender, timestamp, content]))
    .digest('base64');
}

/** The numbers of the room's messages, by fingerprint. A file without ids can hold one message twice. */
async function knownMessages(tx: Tx, room: number): Promise<Map<string, number[]>> {
  const known = new Map<string, number[]>();
  for await (const message of scan(tx, room, { from: 'oldest' })) {
    const print = fingerprint(
      message,
      message.sourceId ?? (message.origin === 'import' ? undefined : String(message.id)),
    );
    if (!known.get(print)?.push(message.id)) known.set(print, [message.id]);
  }
  return known;
}

/** Adds the messages that the room does not have yet, and returns how many that was. */
export async function addRoomFile(
  tx: Tx,
  room: ChatRoom,
  file: RoomFile,
  settings: Settings,
  onProgress?: Progress,
): Promise<number> {
  const entries = file.messages.map((entry) => ({
    ...entry,
    print: fingerprint(entry.message, entry.message.sourceId),
  }));
  // Remembering the whole file keeps it from coming back after its messages have been pruned.
  const digest = entries.reduce((hash, { print }) => hash.update(print), createHash('sha256')).digest('hex');
  if (!(await recordImport(tx, room.key, digest))) return 0;

  await settleRetention(tx, room, await livingIn(tx, room.key), settings.retention);
  const before = await getRoom(tx, room.key);
  const known = await knownMessages(tx, room.key);
  const numbers = new Map<string | undefined, number>();
  const fresh: NewMessage[] = [];
  for (const { id, replyTo, message, print } of entries) {
    const number = known.get(print)?.pop() ?? before.lastId + fresh.push({ ...message, replyTo: numbers.get(replyTo) });
    if (id !== undefined) numbers.set(id, number);
  }
  if (fresh.length === 0) return 0;

  await raiseRetentionToFit(tx, before, messageCount(before) + fresh.length);
  for (let done = 0; done < fresh.length; done += PROGRESS_STEP) {
    onProgress?.(done, fresh.length);
    await append(tx, room.key, fresh.slice(done, done + PROGRESS_STEP));
  }
  await updateRoom(tx, room.key, {
    usedAt: room.usedAt ?? tx.now,
    createdAt: Math.min(room.createdAt, file.createdAt ?? Infinity),
  });
  return fresh.length;
}
