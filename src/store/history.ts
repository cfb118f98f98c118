// A room's messages as one sequence. The newest are rows, and older ones are sealed into compressed blocks.
import { BLOCK_MESSAGES, type Block, unpack, writeBlocks } from './blocks.js';
import type { Message, NewMessage } from './message.js';
import { type ChatRoom, getRoom, takeIds, updateRoom } from './rooms.js';
import type { Tx } from './store.js';

/** So many of the newest messages always stay rows, so that everyday reads unpack nothing. */
const MIN_ROWS = 32;
const ROWS_PER_PAGE = 32;

interface Row {
  id: number;
  body: string;
}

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
  const rows = await tx.all<Row>('SELECT body FROM messages WHERE room = $1 AND id <= $2 ORDER BY id', room, sealedId);
  await writeBlocks(
    tx,
    room,
    firstId,
    rows.map(({ body }) => JSON.parse(body) as NewMessage),
  );
  await tx.run('DELETE FROM messages WHERE room = $1 AND id <= $2', room, sealedId);
  await updateRoom(tx, room, { sealedId });
  return sealedId;
}

/** Makes `firstId` the oldest kept message. A block is deleted when the last of its messages goes. */
export async function dropBefore(tx: Tx, room: number, firstId: number): Promise<void> {
  await updateRoom(tx, room, { firstId });
  await tx.run('DELETE FROM messages WHERE room = $1 AND id < $2', room, firstId);
  await tx.run('DELETE FROM blocks WHERE room = $1 AND last_id < $2', room, firstId);
}

/** A stretch of history. All bounds are exclusive. */
export interface Span {
  after?: number | undefined;
  before?: number | undefined;
  /** Epoch milliseconds. */
  since?: number | undefined;
  /** May be asked about the JSON of many messages at once. If it says no, they are left out. */
  sieve?: ((json: string) => boolean) | undefined;
  from: 'oldest' | 'newest';
}

interface Page {
  messages: Message[];
  /** What is left of the span, or undefined at its end. */
  rest: Span | undefined;
}

/** The next few messages of a span, in the span's order. A page may be empty without being the last. */
export async function readPage(tx: Tx, key: number, span: Span): Promise<Page> {
  const room = await getRoom(tx, key);
  const low = Math.max(room.firstId, (span.after ?? 0) + 1);
  const high = Math.min(room.lastId, (span.before ?? Infinity) - 1);
  if (low > high) return { messages: [], rest: undefined };

  const forwards = span.from === 'oldest';
  const id = forwards ? low : high;
  const { first, last, messages } =
    id <= room.sealedId
      ? await blockAt(tx, key, id, span)
      : forwards
        ? await rowsBetween(tx, key, id, Math.min(high, id + ROWS_PER_PAGE - 1))
        : await rowsBetween(tx, key, Math.max(low, room.sealedId + 1, id - ROWS_PER_PAGE + 1), id);
  const wanted = messages.filter((m) => m.id >= low && m.id <= high && m.timestamp > (span.since ?? -Infinity));
  if (forwards) return { messages: wanted, rest: last < high ? { ...span, after: last } : undefined };
  return { messages: wanted.reverse(), rest: first > low ? { ...span, before: first } : undefined };
}

interface Run {
  first: number;
  last: number;
  messages: Message[];
}

async function rowsBetween(tx: Tx, room: number, first: number, last: number): Promise<Run> {
  const sql = 'SELECT id, body FROM messages WHERE room = $1 AND id BETWEEN $2 AND $3 ORDER BY id';
  const rows = await tx.all<Row>(sql, room, first, last);
  return { first, last, messages: rows.map(({ id, body }) => Object.assign(JSON.parse(body) as NewMessage, { id })) };
}

async function blockAt(
  tx: Tx,
  room: number,
  id: number,
  { since = Number.MIN_SAFE_INTEGER, sieve }: Span,
): Promise<Run> {
  const block = await tx.get<Omit<Block, 'data'> & { lastId: number; data: Uint8Array | null }>(
    `SELECT first_id AS "firstId", last_id AS "lastId", CASE WHEN newest_at > $3 THEN data END AS data
     FROM blocks WHERE room = $1 AND last_id >= $2 ORDER BY last_id LIMIT 1`,
    room,
    id,
    since,
  );
  if (!block || block.firstId > id) throw new Error(`message #${id} is missing from the store`);
  return {
    first: block.firstId,
    last: block.lastId,
    messages: block.data ? unpack({ ...block, data: block.data }, sieve) : [],
  };
}

export async function* scan(tx: Tx, room: number, span: Span): AsyncGenerator<Message> {
  for (let rest: Span | undefined = span; rest; ) {
    const page: Page = await readPage(tx, room, rest);
    yield* page.messages;
    rest = page.rest;
  }
}

/** Those of the messages that are kept, oldest first. */
export async function getMessages(tx: Tx, room: number, ids: number[]): Promise<Message[]> {
  const wanted = new Set(ids);
  const sorted = [...wanted].sort((a, b) => a - b);
  const before = (sorted.at(-1) ?? 0) + 1;
  const found: Message[] = [];
  let readUpTo = 0;
  for (const id of sorted) {
    if (id <= readUpTo) continue;
    const { messages } = await readPage(tx, room, { after: id - 1, before, from: 'oldest' });
    found.push(...messages.filter((message) => wanted.has(message.id)));
    readUpTo = messages.at(-1)?.id ?? Infinity;
  }
  return found;
}
