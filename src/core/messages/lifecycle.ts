import { DAY } from '../../base/clock.js';
import { dropBefore } from '../../store/history.js';
import { membersOf, updateMember } from '../../store/members.js';
import { expireSendKeys } from '../../store/send-keys.js';
import type { Lifecycle } from '../lifecycle.js';
import { caughtUp } from './chatter.js';

export const messagesLifecycle: Lifecycle = {
  async roomForgotten(tx, room) {
    await dropBefore(tx, room, room.lastId + 1);
    for (const member of await membersOf(tx, room.key))
      await updateMember(tx, member, { ...caughtUp(room), lease: null });
  },
  tidy: (tx) => expireSendKeys(tx, tx.now - 30 * DAY),
};
