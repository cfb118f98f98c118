import { DAY } from '../../base/clock.js';
import { deleteSummariesIn, setRoomOfSummaries, tidySummaries, unmarkLeft } from '../../store/summaries.js';
import type { Lifecycle } from '../lifecycle.js';
import { recordLeftover } from './leftovers.js';

export const guardLifecycle: Lifecycle = {
  sessionEnded: recordLeftover,
  agentReturned: (tx, { session }) => unmarkLeft(tx, session),
  roomsMerged: (tx, { from, into }) => setRoomOfSummaries(tx, from.key, into.key),
  roomForgotten: (tx, room) => deleteSummariesIn(tx, room.key),
  tidy: (tx) => tidySummaries(tx, tx.now - 7 * DAY),
};
