// Tells agents in different worktrees that they have changed the same file.

import { steadyNow } from '../../base/clock.js';
import { groupBy } from '../../base/lists.js';
import { findCheckout } from '../../git/checkout.js';
import { presentInRepositories } from '../../store/members.js';
import { addNote } from '../../store/notes.js';
import { overlapsIn, putOverlaps } from '../../store/overlaps.js';
import { pinStore } from '../../store/pinned.js';
import { getRoom, updateRoom } from '../../store/rooms.js';
import type { Tx } from '../../store/store.js';
import { accountOf, type Context } from '../config/context.js';
import { MINUTE } from '../limits.js';
import type { Worker } from './overlap-reports.js';
import { reportOverlaps } from './overlap-reports.js';

const LEAST_PAUSE = 5000;
/** If the process that took a turn dies, the next turn comes after this time. */
const TURN_LIMIT = MINUTE;

/** The active agents on this machine that have a peer in another worktree of their repository, in any of its rooms. */
async function comparable(tx: Tx, { settings }: Context, room: number): Promise<Worker[]> {
  const local = (await presentInRepositories(tx, room)).flatMap((member) => {
    const top = member.account === accountOf(settings) ? findCheckout(member.directory)?.top : undefined;
    return top === undefined ? [] : { ...member, top };
  });
  // An agent that is in two rooms of the repository is told in one.
  const workers = [...groupBy(local, ({ agent, top }) => `${agent} ${top}`).values()].map(([first]) => first);
  return [...groupBy(workers, ({ repository }) => repository).values()]
    .filter((peers) => peers.some(({ top }) => top !== peers[0].top))
    .flat();
}

const roomsOf = (room: number, workers: Worker[]): number[] => [
  ...new Set([room, ...workers.map((worker) => worker.room)]),
];

/** 0 if this process may scan now and no other will, else how long until it may. Undefined if there is nothing to compare. */
export async function takeScanTurn(context: Context, room: number): Promise<number | undefined> {
  const workers = await context.store.read((tx) => comparable(tx, context, room));
  if (workers.length === 0) return undefined;
  const rooms = roomsOf(room, workers);
  async function pause(tx: Tx): Promise<number> {
    const lefts = (await Promise.all(rooms.map((key) => getRoom(tx, key)))).map(({ scanAfter }) => scanAfter - tx.now);
    // More than the limit is left only if the clock was set back.
    return Math.max(0, ...lefts.filter((left) => left <= TURN_LIMIT));
  }
  const first = await context.store.read(pause);
  if (first !== 0) return first;
  return context.store.write(async (tx) => {
    const left = await pause(tx);
    if (left === 0) for (const key of rooms) await updateRoom(tx, key, { scanAfter: tx.now + TURN_LIMIT });
    return left;
  }, rooms);
}

/** Call with a turn taken. Git, and all work that grows with pairs of agents, runs outside any transaction. */
export async function scanOverlaps(context: Context, room: number): Promise<void> {
  const started = steadyNow();
  const { findOverlaps } = await import('../../git/overlaps.js');
  const workers = await context.store.read((tx) => comparable(tx, context, room));
  const store = pinStore(context.store);
  const rooms = roomsOf(room, workers);
  const found = await findOverlaps(workers.map(({ top }) => top));
  const known = (await store.read((tx) => Promise.all(rooms.map((key) => overlapsIn(tx, key))))).flat();
  const reports = await reportOverlaps(workers, found, known);
  // A slow repository is looked at less often, so that git takes a tenth of the time at most.
  const pause = Math.min(TURN_LIMIT, Math.max(LEAST_PAUSE, Math.round((steadyNow() - started) * 10)));
  await store.write(async (tx) => {
    const still = await presentInRepositories(tx, room);
    for (const { row, hasConflicts, warnings, worker } of reports) {
      if (!still.some((member) => member.agent === row.agent && member.checkout === worker.checkout)) continue;
      await putOverlaps(tx, row, hasConflicts);
      for (const warning of warnings) await addNote(tx, row.room, row.agent, warning);
    }
    for (const key of rooms) await updateRoom(tx, key, { scanAfter: tx.now + pause });
  }, rooms);
}
