import { steadyNow } from '../../base/clock.js';
import { someNames } from '../../base/text.js';
import type { Message } from '../../store/history/message.js';
import { countUnseenMail, PERSON, unseenMail } from '../../store/mail.js';
import { forwardingOf, namesAsked, openQuestions, type Question } from '../../store/questions.js';
import type { Transactions, Tx } from '../../store/store.js';
import { endWaitForAnswer } from '../../store/waits.js';
import { livingIn } from '../agents/presence.js';
import type { Addressing } from '../messages/addressing.js';
import { HUMAN } from '../messages/names.js';
import { select } from '../messages/selecting.js';
import { changes } from '../rooms/changes.js';

/** `room` is where the question is by now: `init` may have moved it. */
export type Answer = { room: number } & (
  | { reply: Message }
  /** `away`: all who were asked were away, or left. `stuck`: the rest are blocked or have failed. `mail`: the asker has other mail, which may be a question back. `dismissed`: the person has read it, and will not answer. */
  | { reply?: undefined; reason: 'away' | 'stuck' | 'dismissed' | 'mail' | 'time' | 'store' }
);

export function refersTo({ replyTo, answers }: Message, question: number): boolean {
  return replyTo === question || answers?.includes(question) === true;
}

export function isAnswer(reply: Message, question: Message): boolean {
  return refersTo(reply, question.id) && (reply.agent !== question.agent || reply.sender !== question.sender);
}

/**
 * The open questions that a message answers without replying to them: it comes from one who was asked, and is
 * addressed to the asker. Of an asker's several questions it answers the last.
 */
export async function questionsAnsweredBy(
  tx: Tx,
  room: number,
  sender: string,
  { named, parent }: Addressing,
): Promise<number[]> {
  if (named.length === 0) return [];
  const open = await openQuestions(tx, room);
  const askerOf = ({ asker, askerName }: Question): number | undefined =>
    asker ?? (askerName === HUMAN ? PERSON : undefined);
  // A reply to one of the asker's messages is about that message alone.
  const repliedTo = parent?.origin === 'human' ? PERSON : parent?.agent;
  return named.flatMap((asker) =>
    repliedTo === asker
      ? []
      : (open.findLast((question) => askerOf(question) === asker && namesAsked(question).includes(sender))?.id ?? []),
  );
}

/** The person may think that a message to everyone has answered those who wait for them. */
export async function remarkOnUnanswered(
  tx: Tx,
  room: number,
  { recipients, named, parent }: Addressing,
): Promise<string[]> {
  if (named.length > 0 || recipients.length === 0) return [];
  const open = (await openQuestions(tx, room)).filter(
    (question) =>
      question.id !== parent?.id &&
      namesAsked(question).includes(HUMAN) &&
      recipients.some(({ key }) => key === question.asker),
  );
  const list = someNames(open.map(({ id, askerName }) => `#${id} from ${askerName}`));
  return list
    ? [
        `A message to several agents does not answer ${list}. To answer a question, reply to it (--reply-to in the command).`,
      ]
    : [];
}

/**
 * Returns as soon as the question has a reply, or waiting for one would be in vain. It never fails: the question
 * has been sent, and an error would make the asker send it again.
 */
export function awaitAnswer(...args: Parameters<typeof watchForAnswer>): Promise<Answer> {
  return watchForAnswer(...args).catch(() => ({ reason: 'store', room: args[1].room }));
}

async function watchForAnswer(
  store: Transactions,
  { room, message, asked }: { room: number; message: Message; asked: { key: number }[] },
  seconds: number,
  heedMail: boolean,
  signal?: AbortSignal,
): Promise<Answer> {
  async function obstacle(
    tx: Tx,
  ): Promise<'away' | 'stuck' | 'dismissed' | 'mail' | { room: number; id: number } | undefined> {
    const forwarded = await forwardingOf(tx, { room, id: message.id });
    if (forwarded) return forwarded;
    if (heedMail && message.agent !== undefined && (await countUnseenMail(tx, message.agent)).length > 0) return 'mail';
    if (asked.some(({ key }) => key === PERSON)) {
      if ((await unseenMail(tx, room, PERSON)).some(({ id }) => id === message.id)) return undefined;
      if (asked.length === 1) return 'dismissed';
    }
    const present = (await livingIn(tx, room)).filter((agent) => asked.some(({ key }) => key === agent.key));
    return present.length === 0 ? 'away' : present.every(({ trouble }) => trouble) ? 'stuck' : undefined;
  }

  const started = steadyNow();
  let reason: Awaited<ReturnType<typeof obstacle>>;
  let after = message.id;
  for await (const _ of changes(store, room, signal, seconds * 1000)) {
    // Mail and departures are checked before the replies are read, so that a reply that comes with either still counts.
    reason = await store.read(obstacle);
    const { messages } = await select(store, room, { after, from: 'oldest' }, Infinity);
    const reply = messages.find((candidate) => isAnswer(candidate, message));
    if (reply) return { reply, room };
    if (reason) break;
    after = messages.at(-1)?.id ?? after;
  }
  if (typeof reason === 'object') {
    const left = Math.max(0, seconds - (steadyNow() - started) / 1000);
    return watchForAnswer(
      store,
      { room: reason.room, message: { ...message, id: reason.id }, asked },
      left,
      heedMail,
      signal,
    );
  }
  // If this write fails, the asker is listed as waiting until its time-out, and no longer.
  await store.write((tx) => endWaitForAnswer(tx, room, message.id), [room]).catch(() => {});
  return { reason: reason ?? 'time', room };
}
