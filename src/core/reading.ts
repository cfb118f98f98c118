import { BadInput, Refusal } from '../base/errors.js';
import { fold } from '../base/text.js';
import { readPage, type Span } from '../store/history.js';
import { findMessages } from '../store/mail.js';
import type { Message } from '../store/message.js';
import { getRoom } from '../store/rooms.js';
import type { Store, Tx } from '../store/store.js';
import { checkShortText } from './limits.js';
import { sameName } from './names.js';

export interface Selection {
  /** Oldest first. */
  messages: Message[];
  /** Whether the count left out matches at the far end. */
  more: boolean;
}

type Matcher = ((message: Message) => boolean) & Pick<Span, 'sieve'>;

/** Each page is a transaction of its own, so that a long scan holds no lock and lets the process's other calls run. */
export async function select(
  store: Store,
  room: number,
  span: Span,
  count: number,
  matches: Matcher = () => true,
): Promise<Selection> {
  const found: Message[] = [];
  for (let rest: Span | undefined = span; rest && found.length <= count; ) {
    const next: Span = rest;
    if (next !== span) await new Promise((resume) => setImmediate(resume));
    const page = await store.read((tx) => readPage(tx, room, { ...next, sieve: matches.sieve }));
    found.push(...page.messages.filter(matches));
    rest = page.rest;
  }
  const messages = found.slice(0, count);
  return { messages: span.from === 'newest' ? messages.reverse() : messages, more: found.length > count };
}

export interface Search {
  query: string;
  from?: string | undefined;
}

/** A message matches when it holds every word of the query. */
export function matcher({ query, from }: Search): Matcher {
  const words = fold(checkShortText('query', query)).split(/\s+/).filter(Boolean);
  if (words.length === 0) throw new BadInput('query is blank. Give one or more words to look for.');
  const sender = from && checkShortText('from', from).trim().replace(/^@/, '');
  const matches = (message: Message): boolean => {
    if (sender && !sameName(message.sender, sender)) return false;
    const text = fold(message.content);
    return words.every((word) => text.includes(word));
  };
  // Printable ASCII other than quotes and backslashes reads the same in JSON as in the text.
  const plain = words.filter((word) => /^[!#-[\]-~]+$/.test(word));
  const sieve = (json: string): boolean => {
    const text = fold(json);
    return plain.every((word) => text.includes(word));
  };
  return Object.assign(matches, { sieve });
}

export async function requireMessage(tx: Tx, key: number, argument: string, id: number): Promise<Message> {
  const [message] = await findMessages(tx, key, [id]);
  if (message) return message;
  const { firstId, lastId } = await getRoom(tx, key);
  const cause = id > 0 && id < firstId ? `#${id} is no longer kept` : `there is no message #${id} in this room`;
  throw new Refusal(
    `${argument}: ${cause}. ${firstId > lastId ? 'The room is empty.' : `It holds #${firstId} to #${lastId}.`}`,
  );
}

export async function readThread(
  store: Store,
  room: number,
  id: number,
  count: number,
): Promise<{ message: Message; replies: Selection }> {
  const message = await store.read((tx) => requireMessage(tx, room, 'id', id));
  return {
    message,
    replies: await select(store, room, { after: id, from: 'oldest' }, count, ({ replyTo }) => replyTo === id),
  };
}
