import { countUnseenMail, PERSON } from '../../store/mail.js';
import type { Message } from '../../store/message.js';
import { stopWaiting } from '../../store/questions.js';
import type { Store, Tx } from '../../store/store.js';
import { livingIn } from '../agents/presence.js';
import { select } from '../messages/reading.js';
import { changes } from '../rooms/changes.js';

export type Answer =
  | { reply: Message }
  /** `away`: all who were asked were away, or left. `mail`: the asker has other mail, which may be a question back. */
  | { reply?: undefined; reason: 'away' | 'mail' | 'time' | 'store' };

export function isAnswer(reply: Pick<Message, 'replyTo' | 'agent' | 'sender'>, question: Message): boolean {
  return reply.replyTo === question.id && (reply.agent !== question.agent || reply.sender !== question.sender);
}

/**
 * Returns as soon as the question has a reply, or waiting for one would be in vain. It never fails: the question
 * has been sent, and an error would make the asker send it again.
 */
export function awaitAnswer(...args: Parameters<typeof watchForAnswer>): Promise<Answer> {
  return watchForAnswer(...args).catch(() => ({ reason: 'store' }));
}

async function watchForAnswer(
  store: Store,
  { room, message, asked }: { room: number; message: Message; asked: { key: number }[] },
  seconds: number,
  heedMail: boolean,
  signal?: AbortSignal,
): Promise<Answer> {
  async function obstacle(tx: Tx): Promise<'away' | 'mail' | undefined> {
    if (heedMail && message.agent !== undefined && (await countUnseenMail(tx, message.agent)).length > 0) return 'mail';
    const present = await livingIn(tx, room);
    return asked.some(({ key }) => key === PERSON || present.some((agent) => agent.key === key)) ? undefined : 'away';
  }

  let reason: 'away' | 'mail' | undefined;
  let after = message.id;
  for await (const _ of changes(store, room, signal, seconds * 1000)) {
    // In this order, so that a reply counts even if it is the mail, or its sender left at once.
    reason = await store.read(obstacle);
    const { messages } = await select(store, room, { after, from: 'oldest' }, Infinity);
    const reply = messages.find((candidate) => isAnswer(candidate, message));
    if (reply) return { reply };
    if (reason) break;
    after = messages.at(-1)?.id ?? after;
  }
  // If this write fails, the asker is listed as waiting until its time-out, and no longer.
  await store.write((tx) => stopWaiting(tx, room, message.id), [room]).catch(() => {});
  return { reason: reason ?? 'time' };
}
