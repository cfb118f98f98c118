// Delivery has three steps: prepare under a lease, hand over, and only then record. A crash between the last two
// repeats a message, and nothing loses one. The lease keeps a wait and a hook from giving the same message twice.

import { sleep, steadyNow } from '../../base/clock.js';
import { isRunning, thisProcess } from '../../base/processes.js';
import type { Agent } from '../../store/agents.js';
import type { Message } from '../../store/history/message.js';
import {
  announceMailOutside,
  countUnseenMail,
  findMessages,
  type Mail,
  type MailCount,
  unseenMail,
} from '../../store/mail.js';
import { getMember, type Member, nameHoldersIn, updateMember } from '../../store/members.js';
import { addNote, type Note, unseenNotes } from '../../store/notes.js';
import { type ChatRoom, getRoom } from '../../store/rooms.js';
import type { Tx } from '../../store/store.js';
import { tryToWrite } from '../bookkeeping.js';
import type { AwaitedQuestions, Connection } from '../connection.js';
import {
  findFreshChatter,
  findUnseenChatter,
  hasFreshChatter,
  isUnseenChatter,
  seenBy,
  unseenChatterCount,
} from '../messages/chatter.js';
import { markEarlierSenders } from '../messages/selecting.js';
import { type Delivery, Handover } from './handover.js';
import { advance, keyOfMessage, keyOfNote, type Part, progressOf, storedProgress } from './parts.js';
import { refersTo } from './questions.js';

/** A lease of a process that is frozen, or cannot be checked, is taken over after this time. */
const LEASE_MS = 30_000;
/** A lease is held for a moment only, so another delivery waits for it this long. */
const LEASE_WAIT_MS = 500;
const MOST_AT_ONCE = 200;

export interface Wanted {
  mail: boolean;
  /** All of it, oldest first; or as a hook wants it, what a function picks from the newest. The rest is then passed over. */
  chatter: boolean | ((newestFirst: Message[]) => Message[]);
  /** Messages that the result holds anyway. Giving them counts as a look at the room's chatter. */
  shown?: Part[] | undefined;
  /** Those of each that fit, counting from the first. The last of each may be only a start. */
  fit(notes: string[], messages: Part[], earlier: Set<number>): { notes: string[]; messages: Part[] };
}

export interface Inbox {
  /** To be handed over, oldest first. */
  messages: Part[];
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

interface Here {
  room: ChatRoom;
  member: Member;
}

export interface Unseen {
  /** With counts only. */
  inbox: Inbox;
  notes: Note[];
  here: Here | undefined;
}

/** `known` saves two queries. It must be as the transaction has it now. */
export async function countUnseen(tx: Tx, agent: Agent, key: number | undefined, known?: Here): Promise<Unseen> {
  const [counts, member, room, notes] = await Promise.all([
    countUnseenMail(tx, agent.key),
    key === undefined ? undefined : (known?.member ?? getMember(tx, key, agent.key)),
    key === undefined ? undefined : (known?.room ?? getRoom(tx, key)),
    key === undefined ? [] : unseenNotes(tx, key, agent.key),
  ]);
  const here = member && room && { member, room };
  const inbox: Inbox = {
    messages: [],
    notes: [],
    earlier: new Set(),
    mailLeft: counts.find(({ room }) => room === key)?.count ?? 0,
    chatterLeft: here ? unseenChatterCount(here.room, here.member) : 0,
    pruned: 0,
    elsewhere: counts.filter(({ room }) => room !== key),
  };
  return { inbox, here, notes };
}

function isLeased({ lease, leasedAt }: Member, now: number): boolean {
  return (
    lease !== null && Math.abs(now - leasedAt) < LEASE_MS && isRunning(lease.slice(lease.indexOf('#') + 1)) !== false
  );
}

type Reader = Pick<Connection, 'store' | 'awaited' | 'deadline'>;

/** What an agent has not seen in a room. Takes the write lock only if there is something to hand over. `counted` saves a read. */
export async function collect(
  connection: Reader,
  agent: Agent,
  room: number | undefined,
  wanted: Wanted,
  counted?: Unseen,
): Promise<Inbox> {
  const { store, deadline } = connection;
  const { inbox, notes, here } = counted ?? (await store.read((tx) => countUnseen(tx, agent, room)));
  const looks = wanted.shown !== undefined;
  const hasWork =
    (inbox.mailLeft + notes.length > 0 && (wanted.mail || looks)) ||
    (typeof wanted.chatter === 'function'
      ? here && hasFreshChatter(here.room, here.member)
      : inbox.chatterLeft > 0 && (wanted.chatter || looks));
  if (!hasWork) return here && hasFreshChatter(here.room, here.member) ? inbox : { ...inbox, chatterLeft: 0 };
  for (const started = steadyNow(); steadyNow() - started < LEASE_WAIT_MS; ) {
    const prepared = await store.write(
      (tx) => prepare(tx, connection, agent, room, wanted),
      room === undefined ? [] : [room],
      deadline,
    );
    if (prepared) return prepared;
    await sleep(5);
  }
  return inbox;
}

interface Chatter {
  messages: Message[];
  pruned: number;
  /** No number up to this one is unseen chatter. */
  clearUpTo: number;
  /** What is not given now is passed over. */
  passes: boolean;
  /** There is chatter beyond `messages` that no hook has counted. A count is not repeated at every call. */
  hasMore: boolean;
}

/** More than a hook's budget could hold. */
const MOST_FRESH = 60;

async function findChatter(tx: Tx, { room, member }: Here, { chatter, shown }: Wanted): Promise<Chatter> {
  const isFresh = hasFreshChatter(room, member);
  const none = { messages: [], pruned: 0, clearUpTo: 0, passes: false, hasMore: isFresh || chatter === true };
  if (typeof chatter === 'function') {
    const fresh = await findFreshChatter(tx, room, member, MOST_FRESH);
    const messages = chatter(fresh);
    return { ...none, messages, passes: isFresh, hasMore: messages.length < fresh.length };
  }
  if (!chatter && !shown) return none;
  const found = await findUnseenChatter(tx, room, member, chatter ? MOST_AT_ONCE : 0);
  return { ...none, ...found, clearUpTo: (found.messages[0]?.id ?? room.firstId) - 1 };
}

/** All that is unseen and wanted, before it is cut to fit. */
interface Candidates {
  /** All unseen mail, wanted or not. */
  mail: Mail[];
  /** The numbers of the mail that was sent to an earlier session. */
  earlier: Set<number>;
  /** Mail comes first, in case not everything fits. Each starts where its last part ended. */
  messages: Part[];
  chatter: Chatter;
}

async function findCandidates(
  tx: Tx,
  { room, member }: Here,
  agent: Agent,
  wanted: Wanted,
  awaited: AwaitedQuestions,
  mail: Mail[],
): Promise<Candidates> {
  const isNew = ({ id }: { id: number }): boolean => !wanted.shown?.some((shown) => shown.id === id);
  const isAwaited = (message: Message): boolean =>
    [...awaited.values()].some((asked) => asked.room === room.key && refersTo(message, asked.id));
  const mailIds = wanted.mail ? mail.filter(isNew).map(({ id }) => id) : [];
  const [letters, chatter, holders] = await Promise.all([
    findMessages(tx, room.key, mailIds.slice(0, MOST_AT_ONCE)),
    findChatter(tx, { room, member }, wanted),
    nameHoldersIn(tx, room.key),
  ]);
  const progress = progressOf(member);
  return {
    mail,
    chatter,
    earlier: new Set(mail.filter(({ session }) => session !== agent.session).map(({ id }) => id)),
    messages: markEarlierSenders(holders, [
      ...letters.filter((message) => !isAwaited(message)),
      ...(mailIds.length > MOST_AT_ONCE ? [] : chatter.messages.filter(isNew)),
    ]).map((message) => ({ ...message, start: progress[keyOfMessage(message)] ?? 0 })),
  };
}

/** What to record once these messages, and these texts of the first unseen notes, have been handed over. */
function deliveryOf(
  { room, member }: Here,
  { mail, chatter }: Candidates,
  parts: Part[],
  unseenNotes: Note[],
  texts: string[],
): Delivery {
  const seen = seenBy(member);
  const progress = progressOf(member);
  // A message that was pruned since it was read is in the count of pruned ones already.
  const isChatter = (message: Message): boolean =>
    message.id >= room.firstId && isUnseenChatter(message, member.agent, seen);
  const isUnseen = (message: Message): boolean => isChatter(message) || mail.some(({ id }) => id === message.id);
  const given = parts.filter((part) => !isUnseen(part) || advance(progress, keyOfMessage(part), part));
  const notes = unseenNotes.slice(0, texts.length).filter((note, index) => {
    const end = (progress[keyOfNote(note)] ?? 0) + (texts[index]?.length ?? 0);
    return advance(progress, keyOfNote(note), end < note.text.length ? { end } : {});
  });
  const givenIds = new Set(given.map(({ id }) => id));
  const givenChatter = given.filter(isChatter);
  const { pruned } = chatter;
  const isAllGiven = givenChatter.length + pruned === unseenChatterCount(room, member);
  const doneUpTo = isAllGiven ? room.lastId : chatter.clearUpTo;
  return {
    notes: notes.map(({ key }) => key),
    mail: mail.map(({ id }) => id).filter((id) => givenIds.has(id)),
    chatter: givenChatter.map(({ id }) => id),
    pruned,
    firstId: room.firstId,
    parts: storedProgress(progress),
    unfinished: parts.filter((part) => !givenIds.has(part.id) && !isChatter(part)).map(({ id }) => id),
    // Chatter that mail has left no room for comes with the next hook.
    passed:
      chatter.passes && chatter.messages.every(({ id }) => givenIds.has(id))
        ? { passedId: room.lastId, passedChatter: room.chatter }
        : undefined,
    covered: [[0, doneUpTo], ...given.map(({ id }): [number, number] => [id, id])],
  };
}

let leases = 0;

async function takeLease(tx: Tx, member: Member): Promise<Member> {
  const lease = `${++leases}#${thisProcess()}`;
  await updateMember(tx, member, { lease, leasedAt: tx.now });
  return { ...member, lease };
}

/** Undefined while another delivery holds the lease. */
async function prepare(
  tx: Tx,
  { store, awaited }: Reader,
  agent: Agent,
  room: number | undefined,
  wanted: Wanted,
): Promise<Inbox | undefined> {
  const [{ inbox: counts, here, notes: unseen }, mail] = await Promise.all([
    countUnseen(tx, agent, room),
    unseenMail(tx, room ?? 0, agent.key),
  ]);
  if (!here) return counts;
  if (isLeased(here.member, tx.now)) return undefined;

  const candidates = await findCandidates(tx, here, agent, wanted, awaited, mail);
  const { earlier } = candidates;
  const progress = progressOf(here.member);
  const texts = wanted.mail ? unseen.map((note) => note.text.slice(progress[keyOfNote(note)])) : [];
  const { notes, messages } = wanted.fit(texts, candidates.messages, earlier);
  messages.sort((a, b) => a.id - b.id);
  const delivery = deliveryOf(here, candidates, [...(wanted.shown ?? []), ...messages], unseen, notes);
  const isCounted = candidates.chatter.hasMore || (candidates.chatter.passes && !delivery.passed);
  const inbox: Inbox = {
    ...counts,
    notes: notes.map((text, index) => (index < delivery.notes.length ? text : `${text}… [the rest follows]`)),
    messages,
    earlier,
    mailLeft: candidates.mail.length - delivery.mail.length,
    chatterLeft: isCounted ? counts.chatterLeft - delivery.chatter.length - delivery.pruned : 0,
    pruned: delivery.pruned,
  };
  const count = notes.length + delivery.mail.length + delivery.chatter.length + delivery.pruned;
  if (count === 0 && !delivery.passed && delivery.parts === storedProgress(progress)) return inbox;
  return { ...inbox, handover: new Handover(store, await takeLease(tx, here.member), delivery) };
}

/** Whether the agent has mail outside this room that no hook has told it of. It counts as told from now on. */
export async function takeNewsOfOtherRooms(
  { store, deadline }: Reader,
  agent: Agent,
  room: number,
  { elsewhere }: Inbox,
): Promise<boolean> {
  if (!elsewhere.some(({ unannounced }) => unannounced > 0)) return false;
  // A lease may be held by now, so no failure may get out. The news is then given again.
  await store.write((tx) => announceMailOutside(tx, agent.key, room), [room], deadline).catch(() => {});
  return true;
}

/** Leaves warnings for the agent's next hook or result, for a client that cannot show them now. */
export async function tellLater(connection: Connection, warnings: string[]): Promise<void> {
  await tryToWrite(
    connection.visit(undefined, async (tx, { room, agent }) => {
      for (const warning of warnings) await addNote(tx, room.key, agent.key, warning);
    }),
  );
}
