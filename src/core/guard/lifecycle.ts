import { DAY } from '../../base/clock.js';
import { deleteLeftoversBefore, deleteLeftoversIn } from '../../store/leftovers.js';
import { deleteWorkBefore } from '../../store/work.js';
import type { Lifecycle } from '../lifecycle.js';
import { recordLeftover } from './leftovers.js';

export const guardLifecycle: Lifecycle = {
  sessionEnded: recordLeftover,
  roomForgotten: (tx, room) => deleteLeftoversIn(tx, room.key),

  async tidy(tx) {
    await deleteWorkBefore(tx, tx.now - 7 * DAY);
    await deleteLeftoversBefore(tx, tx.now - 7 * DAY);
  },
};
