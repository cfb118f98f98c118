import { Refusal, StoreDamage } from '../../base/errors.js';
import { type Message, sessionOf } from '../../store/history/message.js';
import { pages, type Span } from '../../store/history/paging.js';
import { findMessages, type Mail, mailBetween, NEXT_AGENT, PERSON } from '../../store/mail.js';
import { type NameHolder, nameHoldersIn } from '../../store/members.js';
import { getRoom } from '../../store/rooms.js';
import type { Store, Transactions, Tx } from '../../store/store.js';
import { SYSTEM } from './names.js';
import type { Matcher } from './searching.js';

export interface Selection {
  /** Oldest first. */
  messages: Message[];
  /** Whether the count left out matches at the far end. */
  more: boolean;
}

export interface SearchResult extends Selection {
  /** Says that damage ended the search early. */
  warning?: string;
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
  return selectionOf(store, room, found, count, span.from);
}

/** The newest matches. Damaged history ends the search, and what was found until then is kept. */
export async function findMatches(
  store: Transactions,
  room: number,
  before: number | undefined,
  count: number,
  matches: Matcher,
): Promise<SearchResult> {
  const found: Message[] = [];
  let reached = before;
  try {
    for await (const page of pages(store, room, { before, from: 'newest' })) {
      reached = page.at(-1)?.id ?? reached;
      if (found.push(...page.filter(matches)) > count) break;
    }
  } catch (error) {
    if (!(error instanceof StoreDamage)) throw error;
    const missed = reached === undefined ? 'nothing was searched' : `nothing before #${reached} was searched`;
    const warning = `The stored history is damaged, so ${missed}. \`agent-messaging doctor\` says how to save the rest and recover.`;
    return { ...(await selectionOf(store, room, found, count, 'newest')), warning };
  }
  return selectionOf(store, room, found, count, 'newest');
}

async function selectionOf(
  store: Transactions,
  room: number,
  found: Message[],
  count: number,
  from: Span['from'],
): Promise<Selection> {
  const wanted = found.slice(0, count);
  const messages =
    wanted.length > 0 ? markEarlierSenders(await store.read((tx) => nameHoldersIn(tx, room)), wanted) : wanted;
  return { messages: from === 'newest' ? messages.reverse() : messages, more: found.length > count };
}

export async function requireMessage(tx: Tx, key: number, argument: string, id: number): Promise<Message> {
  const [message] = await findMessages(tx, key, [id]);
  if (message) return message;
  const { firstId, lastId } = await getRoom(tx, key);
  const cause = id > 0 && id < firstId ? `#${id} is no longer kept` : `there is no message #${id} in this room`;
  throw new Refusal(
    'not-found',
    `${argument}: ${cause}.`,
    firstId > lastId ? 'The room is empty.' : `It holds #${firstId} to #${lastId}.`,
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
  const [message = found] = markEarlierSenders(await store.read((tx) => nameHoldersIn(tx, room)), [found]);
  return {
    message,
    replies: await select(store, room, { after: id, from: 'oldest' }, count, ({ replyTo }) => replyTo === id),
  };
}

export function isNotice({ origin, sender, type }: Message): boolean {
  return origin === 'notice' || (origin === 'import' && sender === SYSTEM && type === 'system');
}

/** The last `count` messages that are not notices, with the notices among and after them. */
export async function selectConversation(store: Transactions, room: number, count: number): Promise<Selection> {
  const found: Message[] = [];
  let said = 0;
  for await (const page of pages(store, room, { from: 'newest' })) {
    for (const message of page) {
      found.push(message);
      if (said === count) return selectionOf(store, room, found, found.length - 1, 'newest');
      if (!isNotice(message)) said++;
    }
  }
  return selectionOf(store, room, found, found.length, 'newest');
}

/** Marks the messages whose sender's name has passed to another session since. */
export function markEarlierSenders(agents: NameHolder[], messages: Message[]): Message[] {
  const holders = new Map(agents.map((agent) => [agent.name, agent]));
  return messages.map((message) => {
    const holder = message.origin === 'agent' ? holders.get(message.sender) : undefined;
    const isSame =
      !holder || (holder.key === message.agent && (sessionOf(message) ?? holder.session) === holder.session);
    return isSame ? message : { ...message, fromEarlierSession: true };
  });
}

/** For each message that is mail, the agents that it is for. */
export type Receipts = Map<number, Mail[]>;

export async function receiptsFor(store: Store, room: number, messages: Message[]): Promise<Receipts> {
  const ids = messages
    .filter(({ mailFor }) => mailFor)
    .map(({ id }) => id)
    .sort((a, b) => a - b);
  const receipts: Receipts = new Map(ids.map((id) => [id, []]));
  if (ids.length === 0) return receipts;
  for (const mail of await store.read((tx) => mailBetween(tx, room, ids[0] ?? 0, ids.at(-1) ?? 0))) {
    if (mail.agent !== PERSON && mail.agent !== NEXT_AGENT) receipts.get(mail.id)?.push(mail);
  }
  return receipts;
}
