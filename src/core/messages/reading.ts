import { Refusal } from '../../base/errors.js';
import { findMessages } from '../../store/mail.js';
import { membersOf } from '../../store/members.js';
import type { Message } from '../../store/message.js';
import { pages, type Span } from '../../store/paging.js';
import { getRoom } from '../../store/rooms.js';
import type { Transactions, Tx } from '../../store/store.js';
import type { Matcher } from './searching.js';
import { markEarlierSenders } from './senders.js';

export interface Selection {
  /** Oldest first. */
  messages: Message[];
  /** Whether the count left out matches at the far end. */
  more: boolean;
}

export async function select(
  store: Transactions,
  room: number,
  span: Span,
  count: number,
  matches: Matcher = () => true,
): Promise<Selection> {
  const found: Message[] = [];
  for await (const page of pages(store, room, span)) {
    if (found.push(...page.filter(matches)) > count) break;
  }
  const wanted = found.slice(0, count);
  const messages =
    wanted.length > 0 ? markEarlierSenders(await store.read((tx) => membersOf(tx, room)), wanted) : wanted;
  return { messages: span.from === 'newest' ? messages.reverse() : messages, more: found.length > count };
}

export async function requireMessage(tx: Tx, key: number, argument: string, id: number): Promise<Message> {
  const [message] = await findMessages(tx, key, [id]);
  if (message) return message;
  const { firstId, lastId } = await getRoom(tx, key);
  const cause = id > 0 && id < firstId ? `#${id} is no longer kept` : `there is no message #${id} in this room`;
  throw new Refusal(
    'not-found',
    `${argument}: ${cause}.`,
    `${firstId > lastId ? 'The room is empty.' : `It holds #${firstId} to #${lastId}.`}`,
    { argument },
  );
}

export async function readThread(
  store: Transactions,
  room: number,
  id: number,
  count: number,
): Promise<{ message: Message; replies: Selection }> {
  const found = await store.read((tx) => requireMessage(tx, room, 'id', id));
  const [message = found] = markEarlierSenders(await store.read((tx) => membersOf(tx, room)), [found]);
  return {
    message,
    replies: await select(store, room, { after: id, from: 'oldest' }, count, ({ replyTo }) => replyTo === id),
  };
}
