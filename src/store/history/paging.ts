// Reads a room's rows and blocks as one sequence of messages.
import { giveWay } from '../../base/clock.js';
import { StoreDamage } from '../../base/errors.js';
import { groupBy } from '../../base/lists.js';
import { type ChatRoom, getRoom } from '../rooms.js';
import type { Store, Transactions, Tx } from '../store.js';
import { type Block, unpack, unpackAside } from './blocks.js';
import { damagedAt, type Message, type MessageRow, messageOf } from './message.js';

const ROWS_PER_PAGE = 32;
/** Within one transaction each page is a round trip, so they are larger. */
const ROWS_PER_SCAN = 144;
/** Enough blocks that the threads that unzip never run out of work. More gain nothing. */
const MOST_AHEAD = 16;

/** A stretch of history. All bounds are exclusive. */
export interface Span {
  after?: number | undefined;
  before?: number | undefined;
  /** Epoch milliseconds. */
  since?: number | undefined;
  from: 'oldest' | 'newest';
}

/** The messages `first` to `last`, as they are stored. */
interface Run {
  first: number;
  last: number;
  stored: Message[] | Block;
}

/** The next few messages of a span. A page may be empty without being the last. */
interface Page extends Pick<Run, 'stored'> {
  /** Those of the stored messages that are in the span, in its order. */
  trim(messages: Message[]): Message[];
  /** What is left of the span, or undefined at its end. */
  rest: Span | undefined;
}

async function rowsBetween(tx: Tx, room: number, first: number, last: number): Promise<Run> {
  const sql = 'SELECT id, body FROM messages WHERE room = $1 AND id BETWEEN $2 AND $3 ORDER BY id';
  const rows = await tx.all<MessageRow>(sql, room, first, last);
  return { first, last, stored: rows.map(messageOf) };
}

async function blockAt(tx: Tx, room: number, id: number, since = Number.MIN_SAFE_INTEGER): Promise<Run> {
  const row = await tx.get<{ first: number; last: number; data: Uint8Array | null }>(
    `SELECT first_id AS "first", last_id AS "last", CASE WHEN newest_at > $3 THEN data END AS data
     FROM blocks WHERE room = $1 AND last_id >= $2 ORDER BY last_id LIMIT 1`,
    room,
    id,
    since,
  );
  if (!row || row.first > id) throw damagedAt(id);
  const { first, last, data } = row;
  return { first, last, stored: data ? { firstId: first, data } : [] };
}

async function fetchPage(tx: Tx, room: ChatRoom, span: Span, rows = ROWS_PER_PAGE): Promise<Page> {
  const { key } = room;
  const low = Math.max(room.firstId, (span.after ?? 0) + 1);
  const high = Math.min(room.lastId, (span.before ?? Infinity) - 1);
  const forwards = span.from === 'oldest';
  const trim = (messages: Message[]): Message[] => {
    const wanted = messages.filter((m) => m.id >= low && m.id <= high && m.timestamp > (span.since ?? -Infinity));
    return forwards ? wanted : wanted.reverse();
  };
  if (low > high) return { stored: [], trim, rest: undefined };

  const id = forwards ? low : high;
  const { first, last, stored } =
    id <= room.sealedId
      ? await blockAt(tx, key, id, span.since)
      : forwards
        ? await rowsBetween(tx, key, id, Math.min(high, id + rows - 1))
        : await rowsBetween(tx, key, Math.max(low, room.sealedId + 1, id - rows + 1), id);
  if (forwards) return { stored, trim, rest: last < high ? { ...span, after: last } : undefined };
  return { stored, trim, rest: first > low ? { ...span, before: first } : undefined };
}

function messagesOf({ stored, trim }: Page): Message[] {
  return trim(Array.isArray(stored) ? stored : unpack(stored));
}

/** Reads a span within one transaction. */
export async function* scan(tx: Tx, given: number | ChatRoom, span: Span): AsyncGenerator<Message> {
  const room = typeof given === 'number' ? await getRoom(tx, given) : given;
  for (let rest: Span | undefined = span; rest; ) {
    const page: Page = await fetchPage(tx, room, rest, ROWS_PER_SCAN);
    yield* messagesOf(page);
    rest = page.rest;
  }
}

/**
 * Reads a span with a transaction for each page, so that it holds no lock for long and the process's other calls run.
 * Once it has gone through a few blocks, it unzips the next ones in parallel. All that comes before any damage is given
 * before the error is thrown.
 */
export async function* pages(store: Transactions, room: number, span: Span): AsyncGenerator<Message[]> {
  const ahead: Promise<Message[]>[] = [];
  let blocks = 0;
  let rows = ROWS_PER_PAGE;
  for (let rest: Span | undefined = span; rest; ) {
    const next: Span = rest;
    let page: Page;
    try {
      page = await store.read(async (tx) => fetchPage(tx, await getRoom(tx, room), next, rows));
    } catch (error) {
      yield* ahead.splice(0);
      if (!(error instanceof StoreDamage) || rows === 1) throw error;
      // One bad row spoils its page, so go on a row at a time.
      rows = 1;
      continue;
    }
    const { stored, trim } = page;
    rest = page.rest;
    if (Array.isArray(stored)) {
      yield* ahead.splice(0);
      yield trim(stored);
      if (rest) await giveWay();
      continue;
    }
    const unpacking = unpackAside(stored).then(trim);
    // Damage matters only if the reader gets this far.
    unpacking.catch(() => {});
    ahead.push(unpacking);
    yield* ahead.splice(0, ahead.length - Math.min(Math.floor(blocks++ / 2), MOST_AHEAD));
  }
  yield* ahead;
}

/** Those of the messages that are kept, oldest first. One round trip if all are rows, and two more if some are in blocks. */
export async function getMessages(tx: Tx, key: number, ids: number[]): Promise<Message[]> {
  const wanted = [...new Set(ids)].sort((a, b) => a - b);
  if (wanted.length === 0) return [];
  const [room, ...rows] = await Promise.all([getRoom(tx, key), ...wanted.map((id) => rowsBetween(tx, key, id, id))]);
  const sealed = wanted.filter((id) => id >= room.firstId && id <= room.sealedId);
  const sql =
    'SELECT last_id AS "last" FROM blocks WHERE room = $1 AND last_id >= $2 AND first_id <= $3 ORDER BY last_id';
  const ends = sealed.length > 0 ? await tx.all<{ last: number }>(sql, key, sealed[0] ?? 0, sealed.at(-1) ?? 0) : [];
  const byBlock = groupBy(sealed, (id) => ends.find(({ last }) => last >= id));
  const blocks = await Promise.all([...byBlock.values()].map(([id]) => blockAt(tx, key, id)));
  const kept = new Set(wanted.filter((id) => id >= room.firstId));
  return [...blocks, ...rows]
    .flatMap(({ stored }) => (Array.isArray(stored) ? stored : unpack(stored)))
    .filter(({ id }) => kept.has(id));
}

/** A stretch that cannot be read is halved, until single messages are left. */
async function readable(store: Store, room: number, first: number, last: number): Promise<Message[]> {
  try {
    return await store.read(async (tx) => {
      const messages: Message[] = [];
      for await (const message of scan(tx, room, { after: first - 1, before: last + 1, from: 'oldest' }))
        messages.push(message);
      return messages;
    });
  } catch (error) {
    if (!(error instanceof StoreDamage)) throw error;
    if (first >= last) return [];
    const middle = Math.floor((first + last) / 2);
    return (await readable(store, room, first, middle)).concat(await readable(store, room, middle + 1, last));
  }
}

/** Reads a whole room, around any damage. `lost` holds the numbers of the kept messages that cannot be read. */
export async function salvage(store: Store, room: number): Promise<{ messages: Message[]; lost: number[] }> {
  const { lastId } = await store.read((tx) => getRoom(tx, room));
  const messages = await readable(store, room, 1, lastId);
  // Asked afterwards, so that what was pruned meanwhile does not count as lost.
  const { firstId } = await store.read((tx) => getRoom(tx, room));
  const found = new Set(messages.map(({ id }) => id));
  const lost: number[] = [];
  for (let id = firstId; id <= lastId; id++) if (!found.has(id)) lost.push(id);
  return { messages, lost };
}
