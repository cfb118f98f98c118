import { dropBefore } from '../../store/history/appending.js';
import { membersOf, updateMember } from '../../store/members.js';
import { expireKeys } from '../../store/request-keys.js';
import type { Lifecycle } from '../lifecycle.js';
import { caughtUp } from './chatter.js';

export const messagesLifecycle: Lifecycle = {
  async roomForgotten(tx, room) {
    await dropBefore(tx, room, room.lastId + 1);
    for (const member of await membersOf(tx, room.key))
      await updateMember(tx, member, { ...caughtUp(room), lease: null });
  },
  tidy: expireKeys,
};
