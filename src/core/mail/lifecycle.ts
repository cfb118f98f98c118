import { countUnseenMail, deleteMail, expireSetAside, findMessages, mailBetween } from '../../store/mail.js';
import { closeQuestionsOf } from '../../store/questions.js';
import type { ChatRoom } from '../../store/rooms.js';
import type { Tx } from '../../store/store.js';
import type { Lifecycle } from '../lifecycle.js';
import { DAY } from '../limits.js';
import { post } from '../messages/posting.js';

/** Nobody reads the old room any more, so its unseen mail is posted again in the new one. */
async function forwardUnseenMail(tx: Tx, old: ChatRoom, room: ChatRoom): Promise<void> {
  const unseen = (await mailBetween(tx, old.key, 0, old.lastId)).filter(({ seenAt }) => seenAt === null);
  for (const { id, replyTo: _replyTo, ...message } of await findMessages(tx, old.key, [
    ...new Set(unseen.map((mail) => mail.id)),
  ])) {
    const recipients = unseen
      .filter((mail) => mail.id === id)
      .map(({ agent, name, generation }) => ({ key: agent, name, generation, active: true }));
    await post(tx, room.key, { ...message, to: recipients.map(({ name }) => name) }, recipients);
  }
  await deleteMail(tx, old.key);
}

export const mailLifecycle: Lifecycle = {
  agentLeft: (tx, room, agent) => closeQuestionsOf(tx, room, agent.key),
  keepsAgent: async (tx, agent) => (await countUnseenMail(tx, agent.key)).length > 0,
  roomsMerged: (tx, { from, into }) => forwardUnseenMail(tx, from, into),
  roomForgotten: (tx, room) => deleteMail(tx, room.key),
  tidy: (tx) => expireSetAside(tx, tx.now - 30 * DAY),
};
