// Compares the worktrees of a repository, one process at a time, and records what each agent is to be told.

import { MINUTE, steadyNow } from '../../base/clock.js';
import { membersOf } from '../../store/members.js';
import { addNote, deleteUnseenNote } from '../../store/notes.js';
import {
  type AgentOverlaps,
  deleteOverlapsOf,
  overlapsWithUnseenWarnings,
  putOverlaps,
  roomsWithOverlaps,
  warningOf,
} from '../../store/overlaps.js';
import { getRoom, updateRoom } from '../../store/rooms.js';
import { pinStore, type Tx } from '../../store/store.js';
import { BOOKKEEPING_MS } from '../bookkeeping.js';
import { accountOf, type Context } from '../config/context.js';
import { recentMembers, type Worker, workersAround } from './overlap-workers.js';

const LEAST_PAUSE = 5000;
/** If the process that took a turn dies, the next turn comes after this time. */
const TURN_LIMIT = MINUTE;
/** Added to the pause of an agent that has only the default branch to be compared with, to spare its hooks. */
const LONE_PAUSE = 25_000;

interface Survey {
  workers: Worker[];
  /** Those that a scan writes to. Empty if there is nothing to do. */
  rooms: number[];
}

/** `withListed` adds the rooms that list overlaps, which must be cleared even if their worktrees are gone. */
async function survey(tx: Tx, { settings }: Context, room: number, withListed: boolean): Promise<Survey> {
  const account = accountOf(settings);
  const [workers, listing] = await Promise.all([
    workersAround(tx, room, account),
    withListed ? roomsWithOverlaps(tx, room, account) : [],
  ]);
  const rooms = [...workers.map((worker) => worker.room), ...listing];
  return { workers, rooms: rooms.length > 0 ? [...new Set([room, ...rooms])] : [] };
}

/**
 * 0 if this process may scan now and no other will, else how long until it may. Undefined if there is nothing to compare.
 * A reader is about to be shown the overlaps, and does not wait long for the store's lock.
 */
export async function takeScanTurn(context: Context, room: number, forReader = false): Promise<number | undefined> {
  async function pauseOf(tx: Tx, { workers, rooms }: Survey): Promise<number> {
    const extra = forReader || workers.some(({ top }) => top !== workers[0]?.top) ? 0 : LONE_PAUSE;
    const lefts = (await Promise.all(rooms.map((key) => getRoom(tx, key)))).map(({ scanAfter }) => scanAfter - tx.now);
    // More than the limit is left only if the clock was set back.
    return Math.max(0, ...lefts.filter((left) => left <= TURN_LIMIT).map((left) => left + extra));
  }
  const { pause, ...found } = await context.store.read(async (tx) => {
    const surveyed = await survey(tx, context, room, forReader);
    return { ...surveyed, pause: surveyed.rooms.length > 0 ? await pauseOf(tx, surveyed) : undefined };
  });
  if (pause !== 0) return pause;
  async function take(tx: Tx): Promise<number> {
    const left = await pauseOf(tx, found);
    if (left === 0) for (const key of found.rooms) await updateRoom(tx, key, { scanAfter: tx.now + TURN_LIMIT });
    return left;
  }
  return context.store.write(take, found.rooms, forReader ? steadyNow() + BOOKKEEPING_MS : undefined);
}

async function withdrawWarning(tx: Tx, row: AgentOverlaps | undefined): Promise<void> {
  if (row) for (const note of warningOf(row).notes) await deleteUnseenNote(tx, row.room, row.agent, note);
}

/** Call with a turn taken. Git, and all work that grows with pairs of agents, runs outside any transaction. */
export async function scanOverlaps(context: Context, room: number): Promise<void> {
  const started = steadyNow();
  const { findOverlaps } = await import('../../git/overlaps.js');
  const { firstNewConflicts, reportOverlaps } = await import('./overlap-reports.js');
  const { workers, rooms, known, members } = await context.store.read(async (tx) => {
    const found = await survey(tx, context, room, true);
    const [rows, everyone] = await Promise.all([
      Promise.all(found.rooms.map((key) => overlapsWithUnseenWarnings(tx, key))),
      Promise.all(found.rooms.map((key) => membersOf(tx, key))),
    ]);
    return { ...found, known: rows.flat(), members: everyone.flat() };
  });
  const store = pinStore(context.store);
  const tops = workers.map(({ top }) => top);
  const reports = await reportOverlaps(workers, await findOverlaps(tops, firstNewConflicts(workers, known)), known);
  const isOf = (row: { room: number; agent: number }) => (member: typeof row) =>
    member.room === row.room && member.agent === row.agent;
  const outdated = known.filter(
    (row) => members.find(isOf(row))?.account === accountOf(context.settings) && !workers.some(isOf(row)),
  );
  // A slow repository is looked at less often, so that git takes a tenth of the time at most.
  const pause = Math.min(TURN_LIMIT, Math.max(LEAST_PAUSE, Math.round((steadyNow() - started) * 10)));
  await store.write(
    async (tx) => {
      const still = await recentMembers(tx, room);
      for (const row of outdated) {
        await withdrawWarning(tx, row);
        await deleteOverlapsOf(tx, row.room, row.agent);
      }
      for (const { row, hasConflicts, worker } of reports) {
        const member = still.find(isOf(row));
        if (member?.checkout !== worker.checkout) continue;
        await withdrawWarning(tx, known.find(isOf(row)));
        const told = row.told && member.present;
        if (row.found === '[]') await deleteOverlapsOf(tx, row.room, row.agent);
        else await putOverlaps(tx, { ...row, told }, hasConflicts);
        for (const note of told ? warningOf(row).notes : []) await addNote(tx, row.room, row.agent, note);
      }
      for (const key of new Set([room, ...rooms])) await updateRoom(tx, key, { scanAfter: tx.now + pause });
    },
    [room, ...rooms],
  );
}
