import { DAY } from '../../base/clock.js';
import {
  countUnseenMail,
  deleteMail,
  expireMailForNext,
  expireSetAside,
  findMessages,
  mailBetween,
  mailInheritedSince,
  mailOfLaterSessions,
  markInherited,
  NEXT_AGENT,
  redeliver,
  takeMailForNext,
} from '../../store/mail.js';
import { getMember } from '../../store/members.js';
import { closeQuestionsOf, insertQuestion, openQuestions, recordForwarding } from '../../store/questions.js';
import type { Tx } from '../../store/store.js';
import { enrol } from '../agents/presence.js';
import type { Lifecycle, Merge } from '../lifecycle.js';
import { post } from '../messages/posting.js';

const MOST_OF_STAND_INS = 20;

/** Nobody reads the old room any more, so its unseen mail and its open questions are posted again in the new one. */
async function forward(tx: Tx, { from, into, renumbered }: Merge): Promise<void> {
  const questions = new Map((await openQuestions(tx, from.key)).map((question) => [question.id, question]));
  // Those who have seen a question get it again, because they need its new number to reply.
  const mail = (await mailBetween(tx, from.key, 0, from.lastId)).filter(
    ({ id, agent, seenAt }) => agent !== NEXT_AGENT && (seenAt === null || questions.has(id)),
  );
  const ids = new Set([...mail.map(({ id }) => id), ...questions.keys()]);
  for (const { id, replyTo: _replyTo, answers: _answers, ...message } of await findMessages(tx, from.key, [...ids])) {
    const recipients = mail
      .filter((one) => one.id === id)
      .map(({ agent, name, session }) => ({ key: agent, name, session, active: true }));
    const to = recipients.length > 0 ? recipients.map(({ name }) => name) : undefined;
    const moved = { room: into.key, id: (await post(tx, into.key, { ...message, to }, recipients)).id };
    renumbered.set(id, moved.id);
    const question = questions.get(id);
    if (!question) continue;
    await insertQuestion(tx, { ...question, ...moved });
    await recordForwarding(tx, question, moved);
  }
  await deleteMail(tx, from.key);
}

export const mailLifecycle: Lifecycle = {
  agentJoined: (tx, room, agent) => takeMailForNext(tx, room, agent, tx.now - DAY),
  agentLeft: (tx, room, agent) => closeQuestionsOf(tx, room, agent.key),
  keepsAgent: async (tx, agent) => (await countUnseenMail(tx, agent.key)).length > 0,
  agentReplaced: (tx, agent, replacedAt) => markInherited(tx, agent.key, replacedAt),

  /** The sessions that stood in for this one may have been given its mail. Twice is better than never. */
  async sessionResumed(tx, agent, past) {
    const [inherited, later] = await Promise.all([
      mailInheritedSince(tx, past.agent, past.replacedAt),
      mailOfLaterSessions(tx, past, MOST_OF_STAND_INS),
    ]);
    // What was sent while a stand-in ran may have been meant for either, so it stays marked as another session's.
    const own = agent.key === past.agent ? later : [];
    for (const room of new Set(inherited.map((mail) => mail.room)))
      await enrol(tx, room, agent, (await getMember(tx, room, past.agent))?.directory ?? agent.directory);
    for (const mail of inherited) await redeliver(tx, mail, agent);
    for (const mail of own) await redeliver(tx, mail, { ...agent, session: mail.session });
  },

  roomsMerged: forward,
  roomForgotten: (tx, room) => deleteMail(tx, room.key),

  async tidy(tx) {
    await expireSetAside(tx, tx.now - 30 * DAY);
    await expireMailForNext(tx, tx.now - DAY);
  },
};
