import { deleteWorkBefore } from '../../store/work.js';
import type { Lifecycle } from '../lifecycle.js';
import { DAY } from '../limits.js';

export const guardLifecycle: Lifecycle = {
  tidy: (tx) => deleteWorkBefore(tx, tx.now - 7 * DAY),
};
