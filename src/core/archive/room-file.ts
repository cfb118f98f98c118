// Reads and checks a room file: JSON, gzipped or not, of the form {projectPath, messages, createdAt, lastSeen}.

import { createReadStream } from 'node:fs';
import { open, readFile } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { createGunzip, gunzipSync } from 'node:zlib';
import { errorCode, errorText, Refusal } from '../../base/errors.js';
import { decodeText, isMissing, isRecord } from '../../base/files.js';
import { figure, visible } from '../../base/text.js';
import { MESSAGE_TYPES, type NewMessage } from '../../store/history/message.js';
import { LIMITS } from '../limits.js';
import { isDeeperThan } from '../messages/limits.js';
import { parseTime } from '../values.js';

export interface FileMessage {
  /** Its id in the file, which the file's replies refer to. */
  id: string | undefined;
  replyTo: string | undefined;
  message: NewMessage;
}

export interface RoomFile {
  file: string;
  projectPath: string | undefined;
  createdAt: number | undefined;
  messages: FileMessage[];
  /** Their entries are not checked yet. */
  tasks: unknown[];
  pins: unknown[];
}

/** Far above the limit for new messages, and far below what would overflow the stack when written out again. */
const METADATA_DEPTH = 500;

function checkSize(bytes: number): void {
  if (bytes > LIMITS.roomFileBytes) throw new Error('it unpacks to more than 256 MiB, the limit');
}

/** Parsed, `{}` takes 30 times its size, so a file within the size limit could still exhaust the heap. */
const MOST_CONTAINERS = 10_000_000;

function parseWithinLimit(text: string): unknown {
  let containers = 0;
  let inString = false;
  for (let index = 0; index < text.length; index++) {
    const char = text[index];
    if (char === '\\') index++;
    else if (char === '"') inString = !inString;
    else if (!inString && (char === '{' || char === '[') && ++containers > MOST_CONTAINERS)
      throw new Error(`it holds more than ${figure(MOST_CONTAINERS)} objects and lists, the limit`);
  }
  return JSON.parse(text);
}

async function unpack(file: string): Promise<Uint8Array> {
  const handle = await open(file);
  const magic = Buffer.alloc(2);
  try {
    const stats = await handle.stat();
    if (!stats.isFile()) throw new Error('it is not a regular file');
    checkSize(stats.size);
    await handle.read(magic, 0, 2, 0);
  } finally {
    await handle.close();
  }
  if (magic.readUInt16BE() !== 0x1f8b) return readFile(file);
  // A first pass only counts, so that a small file that unpacks to gigabytes is never held in memory.
  let bytes = 0;
  await pipeline(createReadStream(file), createGunzip(), async (chunks: AsyncIterable<Buffer>) => {
    for await (const chunk of chunks) {
      bytes += chunk.length;
      checkSize(bytes);
    }
  }).catch((error: unknown) => {
    checkSize(bytes);
    throw error;
  });
  return gunzipSync(await readFile(file), { maxOutputLength: LIMITS.roomFileBytes });
}

function optionalText(value: unknown): string | undefined {
  return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
}

/** A time outside these years could not be shown, or read back from an export. */
const [EARLIEST, LATEST] = [Date.parse('0000-01-01T00:00:00.000Z'), Date.parse('9999-12-31T23:59:59.999Z')];

function timeOf(value: unknown): number | undefined {
  const time = typeof value === 'string' ? parseTime(value) : value;
  return typeof time === 'number' && time >= EARLIEST && time <= LATEST ? Math.trunc(time) : undefined;
}

const SHORT_FIELDS = ['id', 'sourceId', 'sender', 'author', 'to'];

function checkedMessage(raw: unknown, index: number): FileMessage {
  const fault = (what: string): Error => new Error(`its message ${index + 1} ${what}`);
  if (!isRecord(raw)) throw fault('is not an object');
  const { sender, content, to } = raw;
  const timestamp = timeOf(raw.timestamp);
  const type = MESSAGE_TYPES.find((known) => known === (raw.type ?? 'text'));
  const metadata = raw.metadata ?? undefined;
  if (typeof sender !== 'string' || sender === '') throw fault('has no "sender"');
  if (typeof content !== 'string') throw fault('has no "content"');
  if (timestamp === undefined) throw fault('has no "timestamp" in ISO 8601');
  if (type === undefined) throw fault(`has a "type" other than ${MESSAGE_TYPES.join(', ')}`);
  if (metadata !== undefined && !isRecord(metadata)) throw fault('has "metadata" that is not an object');
  if (isDeeperThan(metadata, METADATA_DEPTH)) throw fault(`has "metadata" more than ${METADATA_DEPTH} levels deep`);
  const names = Array.isArray(to) ? to : [];
  if (names.length > LIMITS.recipients) throw fault(`has more than ${LIMITS.recipients} names in "to", the limit`);
  for (const key of SHORT_FIELDS) {
    if ([raw[key]].flat().some((text) => typeof text === 'string' && text.length > LIMITS.shortText))
      throw fault(`has more than ${figure(LIMITS.shortText)} characters in "${key}", the limit`);
  }
  const id = optionalText(raw.id);
  return {
    id,
    replyTo: optionalText(raw.replyTo),
    message: {
      origin: 'import',
      sender,
      type,
      timestamp,
      content,
      metadata,
      to: names.length > 0 ? names.flatMap((name) => optionalText(name) ?? []) : undefined,
      sourceId: optionalText(raw.sourceId) ?? id,
      author: optionalText(raw.author),
    },
  };
}

function reasonFor(error: unknown): string {
  if (isMissing(error)) return 'there is no such file';
  if (String(errorCode(error)).startsWith('Z_')) return `its gzip data is cut off or damaged (${errorText(error)})`;
  return error instanceof SyntaxError ? `it is cut off, or is not JSON (${error.message})` : errorText(error);
}

export function cannotImport(file: string, reason: string, cause: unknown): Refusal {
  return new Refusal('bad-file', visible(`Cannot import ${file}: ${reason}.`), 'Nothing was taken from it.', { cause });
}

/** Why a file cannot have so many of something, or undefined if it can. */
export function excess(kind: keyof typeof LIMITS.roomFile, count: number): string | undefined {
  const limit = LIMITS.roomFile[kind];
  return count > limit ? `it holds more than ${figure(limit)} ${kind}, the limit for one file` : undefined;
}

function listIn(room: Record<string, unknown>, key: 'messages' | 'tasks' | 'pins'): unknown[] {
  const list = room[key] ?? [];
  if (!Array.isArray(list)) throw new Error(`its "${key}" is not a list`);
  const problem = excess(key, list.length);
  if (problem) throw new Error(problem);
  return list;
}

export async function readRoomFile(file: string): Promise<RoomFile> {
  try {
    const room = parseWithinLimit(decodeText(await unpack(file)));
    if (!isRecord(room) || !Array.isArray(room.messages))
      throw new Error('it is not a room file, which has a list of "messages"');
    const projectPath = typeof room.projectPath === 'string' && room.projectPath ? room.projectPath : undefined;
    return {
      file,
      projectPath,
      createdAt: timeOf(room.createdAt),
      tasks: listIn(room, 'tasks'),
      pins: listIn(room, 'pins'),
      messages: listIn(room, 'messages').map(checkedMessage),
    };
  } catch (cause) {
    throw cannotImport(file, reasonFor(cause), cause);
  }
}
