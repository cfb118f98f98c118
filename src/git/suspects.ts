// Compares names alone, to find the files whose content must be read.
import { giveWay } from '../base/clock.js';
import { mergeBases, remembering } from './merge-bases.js';
import { meetingPaths } from './merger.js';
import { compareNewFiles, type NewFile } from './new-files.js';
import { numbersTakenTwice } from './numbered-files.js';
import type { WantedFiles } from './scratch.js';
import { type Changes, changesBetween, type WorktreeState } from './worktree.js';

export const MAX_OVERLAPS_PER_PAIR = 200;
/** A file that more worktrees than this have created is most likely generated, and a few examples of those say enough. */
const MANY_WORKTREES = 4;
const MAX_GENERATED_PER_PAIR = 10;
const MAX_SHARED_READS = 5000;
const MAX_RENAME_READS = 500;

export interface Side extends WorktreeState {
  newFiles: Map<string, NewFile>;
  wanted: WantedFiles;
  snapshot?: string;
}

export interface Pair {
  ours: Side;
  theirs: Side;
  base: string;
  /** New files that are known to conflict without a merge. */
  newConflicts: string[];
  /** The numbers that both have given to a new file. */
  numbers: string[];
  /** Whether they also meet at paths about which only a merge can tell. */
  needsMerge: boolean;
}

function want({ uncommitted, wanted }: Side, changes: Changes, meeting: Set<string>): void {
  const shared = [...uncommitted.keys()].filter((path) => meeting.has(path));
  for (const path of shared.slice(0, MAX_SHARED_READS)) wanted.shared.add(path);
  const gone = [...meeting].filter((path) => changes.get(path)?.status === 'D');
  if (gone.length === 0) return;
  const nameOf = (path: string) => path.slice(path.lastIndexOf('/') + 1);
  const names = new Set(gone.map(nameOf));
  const added = [...uncommitted.keys()].filter((path) => uncommitted.get(path)?.status === 'A');
  const likeliestFirst = [...added.filter((path) => names.has(nameOf(path))), ...added];
  for (const path of likeliestFirst.slice(0, MAX_RENAME_READS)) wanted.maybeRenamed.add(path);
}

async function changesSince(base: string, { top, head, uncommitted }: Side): Promise<Changes> {
  const changes = await changesBetween(top, base, head);
  for (const [path, change] of uncommitted) {
    const isBack = change.status === 'A' && changes.has(path);
    changes.set(path, isBack ? { ...change, status: 'M' } : change);
  }
  return changes;
}

/** Takes out of `meeting` the new files that their hashes decide, and returns those that conflict. */
function decideNewFiles(ours: Side, theirs: Side, changes: Changes[], meeting: Set<string>): string[] {
  // A new file may be the new name of a deleted one, and then it has an ancestor.
  if (changes.some((own) => [...meeting].some((path) => own.get(path)?.status === 'D'))) return [];
  const conflicts: string[] = [];
  let generated = 0;
  for (const [path, our] of ours.newFiles) {
    const their = theirs.newFiles.get(path);
    const verdict = their && changes.every((own) => own.get(path)?.status === 'A') && compareNewFiles(our, their);
    if (!verdict) continue;
    meeting.delete(path);
    if (verdict !== 'conflict' || conflicts.length >= MAX_OVERLAPS_PER_PAIR) continue;
    if (our.worktrees <= MANY_WORKTREES || ++generated <= MAX_GENERATED_PER_PAIR) conflicts.push(path);
  }
  return conflicts;
}

/** The pairs that may overlap. Notes in each side which of its files must be read to know. `tip` is the default branch's. */
export async function suspectPairs(sides: [Side, ...Side[]], tip: string | undefined): Promise<Pair[]> {
  const baseOf = mergeBases(
    sides[0].top,
    sides.map(({ head }) => head),
  );
  const changes = remembering<Changes>();
  const since = (base: string, side: Side) => changes(`${base} ${side.top}`, () => changesSince(base, side));
  const pairs: Pair[] = [];
  for (const [index, ours] of sides.entries()) {
    for (const theirs of sides.slice(index + 1)) {
      // Most pairs need nothing more from git, so this loop would not otherwise give way to the server's calls.
      await giveWay();
      const base = await baseOf(ours.head, theirs.head);
      if (!base) continue;
      const [ourChanges, theirChanges] = [await since(base, ours), await since(base, theirs)];
      const undecided = meetingPaths(ourChanges, theirChanges);
      const numbers = await numbersTakenTwice(ours.top, base, [ourChanges, theirChanges], tip);
      if (undecided.size + numbers.length === 0) continue;
      const newConflicts = decideNewFiles(ours, theirs, [ourChanges, theirChanges], undecided);
      want(ours, ourChanges, undecided);
      want(theirs, theirChanges, undecided);
      pairs.push({ ours, theirs, base, newConflicts, numbers, needsMerge: undecided.size > 0 });
    }
  }
  return pairs;
}

/** Where a side left the default branch. */
export interface Fork {
  base: string;
  numbers: string[];
  /** Whether both have changed some file since. */
  needsMerge: boolean;
}

/** Like `suspectPairs`, for each side and the default branch. A side with unrelated history has no fork. */
export async function suspectForks(sides: Side[], tip: string): Promise<Map<Side, Fork>> {
  const changes = remembering<Changes>();
  const forks = new Map<Side, Fork>();
  for (const side of sides) {
    const base = await mergeBases(side.top, [side.head, tip])(side.head, tip);
    if (base === tip) forks.set(side, { base, numbers: [], needsMerge: false });
    if (!base || base === tip) continue;
    const own = await changesSince(base, side);
    const landed = await changes(base, () => changesBetween(side.top, base, tip));
    const meeting = meetingPaths(own, landed);
    const numbers = await numbersTakenTwice(side.top, base, [own, landed]);
    want(side, own, meeting);
    forks.set(side, { base, numbers, needsMerge: meeting.size > 0 });
  }
  return forks;
}
