import { excerpt } from '../../base/text.js';
import { activityIn } from '../../store/activity.js';
import type { Agent } from '../../store/agents.js';
import type { Message, MessageType, NewMessage } from '../../store/history/message.js';
import { leaveMailForNext, PERSON, setSeen } from '../../store/mail.js';
import { closeQuestion, insertQuestion } from '../../store/questions.js';
import type { Tx } from '../../store/store.js';
import { insertWait } from '../../store/waits.js';
import { type Hindrance, hindranceOf } from '../agents/activity.js';
import { findSplit, type Split } from '../agents/split.js';
import { mayBeWoken, notePersonWrote, type Reach, reachOf, ringBell } from '../agents/wakes.js';
import type { Settings } from '../config/settings.js';
import type { Connection, Visit } from '../connection.js';
import { type Address, address, THE_PERSON } from '../messages/addressing.js';
import { checkMessage } from '../messages/limits.js';
import { post, type Recipient } from '../messages/posting.js';
import { waitingFor } from '../rooms/changes.js';
import type { Place } from '../rooms/places.js';
import { settleRetention } from '../rooms/retention.js';
import { isAnswer, questionsAnsweredBy, remarkOnUnanswered } from './questions.js';

export interface Draft extends Address {
  /** More than 0 makes it a question. */
  waitSeconds?: number | undefined;
  type?: MessageType | undefined;
  metadata?: Record<string, unknown> | undefined;
}

export interface Sent {
  room: number;
  message: Message;
  /** Those whose mail it is. */
  recipients: (Recipient & { reach: Reach | undefined; isBusy: boolean; hindrance: Hindrance | undefined })[];
  /** It was for all in an empty room, and waits for the next agent. */
  isForNext: boolean;
  /** Those from whom an answer may come, if it is a question. */
  asked: Pick<Recipient, 'key' | 'name'>[];
  /** The other agents that are active in the room. */
  audience: string[];
  /** Given when nobody is there to read it, but others work in the same repository. */
  split: Split | undefined;
  remarks: string[];
}

export type Sender = Pick<NewMessage, 'origin' | 'agent' | 'session' | 'sender' | 'author'>;

/** A question mark at the end of a sentence, and so not one in an address or in `a ?? b`. */
const ENDS_A_QUESTION = /[^\s?]\?+[!"')*_]*(\s|$)|[？؟]/;

/** Rings the recipients that may be woken, and says how each is reached. `others` are all but the sender, as they then are. */
export async function notify(
  tx: Tx,
  { room, present, recipients }: { room: number; present: Agent[]; recipients: Recipient[] },
  sender: Pick<Sender, 'origin' | 'agent'>,
  { quiet }: Address,
  settings: Settings,
): Promise<{ others: Agent[]; reached: Sent['recipients'] }> {
  const others: Agent[] = [];
  for (const agent of present.filter(({ key }) => key !== sender.agent)) {
    const isRecipient = recipients.some(({ key }) => key === agent.key);
    others.push(sender.origin === 'human' && !quiet ? await notePersonWrote(tx, agent, isRecipient) : agent);
  }
  const activity = others.some(({ trouble }) => trouble) ? await activityIn(tx, room) : [];
  const reached = recipients.map((recipient) => {
    const agent = others.find(({ key }) => key === recipient.key);
    if (agent && mayBeWoken(agent)) ringBell(tx, agent);
    return {
      ...recipient,
      reach: agent && reachOf(agent),
      isBusy: agent?.state === 'busy',
      hindrance:
        agent &&
        hindranceOf(
          agent,
          activity.find((one) => one.agent === agent.key),
          tx.now,
          settings.sharePrompts,
          'agent',
        ),
    };
  });
  return { others, reached };
}

export async function sendIn(
  tx: Tx,
  { room, place, present }: Pick<Visit, 'room' | 'present'> & { place?: Place },
  sender: Sender,
  draft: Draft,
  settings: Settings,
): Promise<Sent> {
  const { content, type = 'text', metadata, waitSeconds } = draft;
  const addressing = await address(tx, room.key, sender, draft);
  const { to, recipients, parent, remarks } = addressing;
  if (sender.origin === 'human') remarks.push(...(await remarkOnUnanswered(tx, room.key, addressing)));
  // A question back is no answer.
  const answers = waitSeconds ? [] : [...new Set(await questionsAnsweredBy(tx, room.key, sender.sender, addressing))];
  if (
    (waitSeconds || ENDS_A_QUESTION.test(content)) &&
    parent?.origin === 'human' &&
    sender.origin !== 'human' &&
    recipients.length === 0
  )
    recipients.push(THE_PERSON);
  await settleRetention(tx, room, present, settings.retention);
  const message = await post(
    tx,
    room.key,
    {
      ...sender,
      type,
      timestamp: tx.now,
      content,
      metadata,
      to,
      replyTo: parent?.id,
      asks: waitSeconds ? true : undefined,
      answers: answers.length > 0 ? answers : undefined,
    },
    recipients,
  );
  for (const id of [...answers, ...(parent && isAnswer(message, parent) ? [parent.id] : [])]) {
    await closeQuestion(tx, room.key, id);
    // Nothing is ever handed to the person, so only an answer shows that they have read their mail.
    if (sender.origin === 'human') await setSeen(tx, room.key, id, PERSON, tx.now);
  }

  const { others, reached } = await notify(tx, { room: room.key, present, recipients }, sender, draft, settings);
  const isForNext = sender.origin === 'script' && addressing.isForAll === true && recipients.length === 0;
  if (isForNext) await leaveMailForNext(tx, room.key, message.id);
  const asked = recipients.length > 0 ? recipients : others;
  if (waitSeconds) {
    await insertQuestion(tx, {
      room: room.key,
      id: message.id,
      asker: sender.agent ?? null,
      askerName: sender.sender,
      asked: recipients.map(({ name }) => name).join(),
      excerpt: excerpt(content.replace(/\s+/g, ' '), 80),
    });
    const wait = { kind: 'answer', room: room.key, agent: sender.agent ?? null, question: message.id } as const;
    await insertWait(tx, { ...wait, ...waitingFor(waitSeconds * 1000, tx.now) });
  }
  const split = place && others.length === 0 ? await findSplit(tx, place, present) : undefined;
  return {
    room: room.key,
    message,
    recipients: reached,
    isForNext,
    asked,
    audience: others.map(({ name }) => name),
    split,
    remarks,
  };
}

export function sendAsAgent(connection: Connection, projectPath: string | undefined, draft: Draft): Promise<Sent> {
  checkMessage(draft.content, draft.metadata);
  return connection.visit(projectPath, (tx, visit) => sendInVisit(tx, visit, draft, connection.context.settings));
}

export function sendInVisit(tx: Tx, visit: Visit, draft: Draft, settings: Settings): Promise<Sent> {
  return sendIn(
    tx,
    visit,
    { origin: 'agent', agent: visit.agent.key, session: visit.agent.session, sender: visit.agent.name },
    draft,
    settings,
  );
}
