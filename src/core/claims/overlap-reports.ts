// From what git found between worktrees to what is news for each agent.

import { giveWay } from '../../base/clock.js';
import { groupBy } from '../../base/lists.js';
import type { Diff } from '../../git/diffs.js';
import type { FileOverlap, WantsDiffs } from '../../git/overlaps.js';
import { type AgentOverlaps, groupsOf, type OtherSide, type OverlapGroup, warningOf } from '../../store/overlaps.js';
import { warningsFor } from './overlap-warnings.js';
import type { Worker } from './overlap-workers.js';

export interface OverlapReport {
  worker: Worker;
  row: AgentOverlaps;
  hasConflicts: boolean;
}

type State = OverlapGroup['state'];

interface Entry {
  other: OtherSide;
  path: string;
  state: State;
}

/** An overlap as one of its worktrees sees it. */
type Seen = Omit<FileOverlap, 'tops'> & { own: string; other: string | null };

/** Each costs git processes. Further warnings give a command in place of the lines. */
const MOST_DIFFS = 20;

const keyOf = (other: string | null, path: string): string => `${other}\0${path}`;

const rowOf = (known: AgentOverlaps[], { room, agent }: Worker): AgentOverlaps | undefined =>
  known.find((row) => row.agent === agent && row.room === room);

/** What the worker's session knows, by `keyOf`. A warning that it has not seen is withdrawn when its overlaps change. */
function toldTo(worker: Worker, known: AgentOverlaps[]): Map<string, State> {
  const row = rowOf(known, worker);
  const groups = row?.told && row.top === worker.top ? groupsOf(row) : [];
  const told = new Map(
    groups.flatMap(({ others, paths, state }) =>
      others.flatMap(({ top }) => paths.map((path): [string, State] => [keyOf(top, path), state])),
    ),
  );
  for (const key of warningOf(row).about) told.delete(key);
  return told;
}

/** An agent is told of a file once, and again if that becomes a conflict. */
const isNews = (was: State | undefined, conflict: boolean): boolean => !was || (conflict && was === 'clean');

function bothWays({ tops: [own, other], ...file }: FileOverlap): Seen[] {
  if (other === null) return [{ ...file, own, other }];
  const { diffs } = file;
  return [
    { ...file, own, other },
    { ...file, ...(diffs && { diffs: [diffs[1], diffs[0]] }), own: other, other: own },
  ];
}

/** Picks, for each pair, the first conflict that someone is about to be told of. */
export function firstNewConflicts(workers: Worker[], known: AgentOverlaps[]): WantsDiffs {
  const readers = workers.filter(({ present }) => present).map((one) => ({ top: one.top, told: toldTo(one, known) }));
  const picked = new Set<string>();
  return (overlap) => {
    const pair = overlap.tops.join('\0');
    if (picked.size >= MOST_DIFFS || picked.has(pair)) return false;
    const isWanted = bothWays(overlap).some(({ own, other, path }) =>
      readers.some(({ top, told }) => top === own && isNews(told.get(keyOf(other, path)), true)),
    );
    if (isWanted) picked.add(pair);
    return isWanted;
  };
}

/** Worktrees with the same files in the same state become one group. The default branch stays apart. */
function grouped(entries: Entry[]): OverlapGroup[] {
  const perOther = [...groupBy(entries, ({ other, state }) => keyOf(other.top, state)).values()];
  const contentOf = (files: [Entry, ...Entry[]]): string =>
    [files[0].other.top === null, files[0].state, ...files.map(({ path }) => path)].join('\0');
  return [...groupBy(perOther, contentOf).values()].map((same) => ({
    others: same.map(([{ other }]) => other),
    paths: same[0].map(({ path }) => path),
    state: same[0][0].state,
  }));
}

/** A report for each worker whose overlaps have changed. */
export async function reportOverlaps(
  workers: Worker[],
  found: FileOverlap[],
  known: AgentOverlaps[],
): Promise<OverlapReport[]> {
  const workersIn = groupBy(workers, ({ top }) => top);
  const filesOf = groupBy(found.flatMap(bothWays), ({ own }) => own);
  const reports: OverlapReport[] = [];
  for (const worker of workers) {
    await giveWay();
    const { room, agent, top, present } = worker;
    const told = toldTo(worker, known);
    const entries: Entry[] = [];
    const news: Entry[] = [];
    const diffsOf = new Map<string, [Diff, Diff]>();
    for (const { other, branch = '', path, conflict, sameNumber, diffs } of filesOf.get(top) ?? []) {
      const peers = other === null ? [] : (workersIn.get(other) ?? []).filter((peer) => peer.agent !== agent);
      // Of a worktree where nobody works any more, only what would break a merge matters.
      const counts =
        conflict || sameNumber ? other === null || peers.length > 0 : present && peers.some((peer) => peer.present);
      if (!counts) continue;
      const was = told.get(keyOf(other, path));
      const entry: Entry = {
        other: other === null ? { top: other, branch } : { top: other, agents: peers.map((peer) => peer.agent) },
        path,
        state: sameNumber ? 'numbered' : conflict ? 'conflict' : was && was !== 'clean' ? 'resolved' : 'clean',
      };
      entries.push(entry);
      if (present && isNews(was, conflict)) news.push(entry);
      if (diffs) diffsOf.set(keyOf(other, path), diffs);
    }
    const row = { room, agent, top, found: JSON.stringify(grouped(entries)), told: present };
    const before = rowOf(known, worker);
    if (before ? before.found === row.found && before.told === row.told && before.top === top : entries.length === 0)
      continue;
    const notes = warningsFor(worker, grouped(news), workers, (other, path) => diffsOf.get(keyOf(other.top, path)));
    const about = news.map(({ other, path }) => keyOf(other.top, path));
    reports.push({
      worker,
      row: { ...row, warning: notes.length > 0 ? JSON.stringify({ notes, about }) : null },
      hasConflicts: entries.some(({ state }) => state === 'conflict'),
    });
  }
  return reports;
}
