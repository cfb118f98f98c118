// Delivery has three steps: prepare under a lease, hand over, and only then record. A crash between the last two
// repeats a message, and nothing loses one. The lease keeps a wait and a hook from giving the same message twice.

import { sleep, steadyNow } from '../../base/clock.js';
import { isRunning, thisProcess } from '../../base/processes.js';
import type { Agent } from '../../store/agents.js';
import { announceMailOutside, countUnseenMail, findMessages, type MailCount, unseenMail } from '../../store/mail.js';
import { getMember, type Member, updateMember } from '../../store/members.js';
import type { Message } from '../../store/message.js';
import { type Note, unseenNotes } from '../../store/notes.js';
import { type ChatRoom, getRoom } from '../../store/rooms.js';
import type { Store, Tx } from '../../store/store.js';
import type { AgentConnection } from '../connections/local.js';
import { findUnseenChatter, isUnseenChatter, seenBy, unseenChatterCount } from '../messages/chatter.js';
import { type Delivery, Handover } from './handover.js';

/** A lease of a process that is frozen, or cannot be checked, is taken over after this time. */
const LEASE_MS = 30_000;
/** A lease is held for a moment only, so another delivery waits for it this long. */
const LEASE_WAIT_MS = 500;
const MOST_AT_ONCE = 200;

export interface Wanted {
  mail: boolean;
  chatter: boolean;
  /** Messages that the result holds anyway. Giving them counts as a look at the room's chatter. */
  shown?: Message[] | undefined;
  /** How many of each fit, counting from the first. */
  fit(notes: string[], messages: Message[], earlier: Set<number>): { notes: number; messages: number };
}

export interface Inbox {
  /** To be handed over, oldest first. */
  messages: Message[];
  /** Warnings and the like, to be handed over too. */
  notes: string[];
  /** The numbers of mail that was sent to an earlier session of this agent. */
  earlier: Set<number>;
  /** What stays unseen in this room. */
  mailLeft: number;
  chatterLeft: number;
  /** Chatter that was pruned before the agent looked. */
  pruned: number;
  elsewhere: MailCount[];
  /** Set when there is something to record. One of its methods must then be called. */
  handover?: Handover;
}

interface Standing {
  inbox: Inbox;
  notes: Note[];
  here?: { room: ChatRoom; member: Member };
}

async function standing(tx: Tx, agent: Agent, key: number | undefined): Promise<Standing> {
  const counts = await countUnseenMail(tx, agent.key);
  const member = key === undefined ? undefined : await getMember(tx, key, agent.key);
  const here = member && { member, room: await getRoom(tx, member.room) };
  const inbox: Inbox = {
    messages: [],
    notes: [],
    earlier: new Set(),
    mailLeft: counts.find(({ room }) => room === key)?.count ?? 0,
    chatterLeft: here ? unseenChatterCount(here.room, here.member) : 0,
    pruned: 0,
    elsewhere: counts.filter(({ room }) => room !== key),
  };
  return { inbox, here, notes: member ? await unseenNotes(tx, member.room, agent.key) : [] };
}

function isLeased({ lease, leasedAt }: Member, now: number): boolean {
  return (
    lease !== null && Math.abs(now - leasedAt) < LEASE_MS && isRunning(lease.slice(lease.indexOf('#') + 1)) !== false
  );
}

type Reader = Pick<AgentConnection, 'context' | 'awaited'>;

let leases = 0;

/** What an agent has not seen in a room. Takes the write lock only if there is something to hand over. */
export async function collect(
  connection: Reader,
  agent: Agent,
  room: number | undefined,
  wanted: Wanted,
): Promise<Inbox> {
  const { store } = connection.context;
  const { inbox, notes } = await store.read((tx) => standing(tx, agent, room));
  const looks = wanted.shown !== undefined;
  const hasWork =
    (inbox.mailLeft + notes.length > 0 && (wanted.mail || looks)) ||
    (inbox.chatterLeft > 0 && (wanted.chatter || looks));
  if (!hasWork) return inbox;
  for (const started = steadyNow(); steadyNow() - started < LEASE_WAIT_MS; ) {
    const prepared = await store.write(
      (tx) => prepare(tx, connection, agent, room, wanted),
      room === undefined ? [] : [room],
    );
    if (prepared) return prepared;
    await sleep(5);
  }
  return inbox;
}

async function prepare(
  tx: Tx,
  { context: { store }, awaited }: Reader,
  agent: Agent,
  key: number | undefined,
  wanted: Wanted,
): Promise<Inbox | undefined> {
  const { inbox, here, notes: unseen } = await standing(tx, agent, key);
  if (!here) return inbox;
  const { room, member } = here;
  if (isLeased(member, tx.now)) return undefined;

  const shown = wanted.shown ?? [];
  const shownIds = new Set(shown.map(({ id }) => id));
  const mail = inbox.mailLeft > 0 ? await unseenMail(tx, room.key, agent.key) : [];
  const earlier = new Set(mail.filter(({ generation }) => generation !== agent.generation).map(({ id }) => id));
  const mailIds = wanted.mail ? mail.map(({ id }) => id).filter((id) => !shownIds.has(id)) : [];
  const looks = wanted.chatter || wanted.shown !== undefined;
  const chatter = looks
    ? await findUnseenChatter(tx, room, member, wanted.chatter ? MOST_AT_ONCE : 0)
    : { messages: [], pruned: 0 };

  const isAwaited = ({ replyTo }: Message): boolean =>
    [...awaited.values()].some((asked) => asked.room === room.key && asked.id === replyTo);
  // Mail comes first when not everything fits.
  const candidates = [
    ...(await findMessages(tx, room.key, mailIds.slice(0, MOST_AT_ONCE))).filter((message) => !isAwaited(message)),
    ...(mailIds.length > MOST_AT_ONCE ? [] : chatter.messages.filter(({ id }) => !shownIds.has(id))),
  ];
  const fitting = wanted.fit(wanted.mail ? unseen.map(({ text }) => text) : [], candidates, earlier);
  const notes = unseen.slice(0, fitting.notes);
  const messages = candidates.slice(0, fitting.messages).sort((a, b) => a.id - b.id);
  const given = [...shown, ...messages];
  const givenIds = new Set(given.map(({ id }) => id));
  const seen = seenBy(member);
  const delivery: Delivery = {
    notes: notes.map((note) => note.key),
    mail: mail.map(({ id }) => id).filter((id) => givenIds.has(id)),
    // A message that was pruned since it was read is in the count of pruned ones already.
    chatter: given
      .filter((message) => message.id >= room.firstId && isUnseenChatter(message, agent.key, seen))
      .map(({ id }) => id),
    pruned: chatter.pruned,
    covered: given.map(({ id }) => [id, id]),
  };
  const chatterLeft = inbox.chatterLeft - delivery.chatter.length - chatter.pruned;
  const result: Inbox = {
    ...inbox,
    notes: notes.map(({ text }) => text),
    messages,
    earlier,
    mailLeft: mail.length - delivery.mail.length,
    chatterLeft,
    pruned: chatter.pruned,
  };
  if (notes.length + delivery.mail.length + delivery.chatter.length + chatter.pruned === 0) return result;

  if (chatterLeft === 0) delivery.covered.push([0, room.lastId]);
  else if (looks) delivery.covered.push([0, (chatter.messages[0]?.id ?? room.firstId) - 1]);
  const lease = `${++leases}#${thisProcess()}`;
  await updateMember(tx, member, { lease, leasedAt: tx.now });
  return { ...result, handover: new Handover(store, { ...member, lease }, delivery) };
}

/** Whether the agent has mail outside this room that no hook has told it of. */
export function takeNewsOfOtherRooms(store: Store, agent: Agent, room: number): Promise<boolean> {
  return store.write((tx) => announceMailOutside(tx, agent.key, room), [room]);
}
