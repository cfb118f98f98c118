// Names are compared first. Only the files that both sides may have changed are then read, and merged in a scratch repository.
import { setImmediate as letOthersRun } from 'node:timers/promises';
import { mergeBases, remembering } from './merge-bases.js';
import { compareNewFiles, countNewFiles, type NewFile, readNewFiles } from './new-files.js';
import { decode } from './run.js';
import { changesIn, conflictsOf, createScratch, renamesIn, snapshot, type Wanted } from './scratch.js';
import { removeAbandonedFolders, withScratchFolder } from './scratch-folder.js';
import { type Change, type Changes, changesBetween, readWorktree, type Worktree } from './worktree.js';

const MAX_OVERLAPS_PER_PAIR = 200;
/** A file that more worktrees than this have created is most likely generated, and a few examples of those say enough. */
const MANY_WORKTREES = 4;
const MAX_GENERATED_PER_PAIR = 10;
const MAX_SHARED_READS = 5000;
const MAX_RENAME_READS = 500;

export interface FileOverlap {
  /** The tops of the two worktrees, as they were given. */
  tops: [string, string];
  /** Relative to those, with forward slashes. */
  path: string;
  /** Whether merging the two versions would really conflict. */
  conflict: boolean;
}

interface Side extends Worktree {
  newFiles: Map<string, NewFile>;
  wanted: Wanted;
  snapshot?: string;
}

interface Pair {
  ours: Side;
  theirs: Side;
  base: string;
  /** New files that are known to conflict without a merge. */
  newConflicts: string[];
  /** Whether they also meet at paths about which only a merge can tell. */
  needsMerge: boolean;
}

/** The paths that both changed, or where one has a file and the other a folder. */
function meetingPaths(ours: Changes, theirs: Changes): Set<string> {
  const paths = new Set([...ours.keys()].filter((path) => theirs.has(path)));
  const addClashes = (files: Changes, folders: Changes) => {
    for (const path of folders.keys()) {
      for (let end = path.indexOf('/'); end >= 0; end = path.indexOf('/', end + 1)) {
        const folder = path.slice(0, end);
        if (files.has(folder)) paths.add(folder).add(path);
      }
    }
  };
  addClashes(ours, theirs);
  addClashes(theirs, ours);
  return paths;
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

/** The pairs that may overlap. Notes in each side which of its files must be read to know. */
async function suspectPairs(sides: [Side, ...Side[]]): Promise<Pair[]> {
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
      await letOthersRun();
      const base = await baseOf(ours.head, theirs.head);
      if (!base) continue;
      const [ourChanges, theirChanges] = [await since(base, ours), await since(base, theirs)];
      const undecided = meetingPaths(ourChanges, theirChanges);
      if (undecided.size === 0) continue;
      const newConflicts = decideNewFiles(ours, theirs, [ourChanges, theirChanges], undecided);
      want(ours, ourChanges, undecided);
      want(theirs, theirChanges, undecided);
      pairs.push({ ours, theirs, base, newConflicts, needsMerge: undecided.size > 0 });
    }
  }
  return pairs;
}

/** What can be told without a merge: both added the file, or one deleted what the other changed. */
function plainlyConflicts(ours: Change | undefined, theirs: Change | undefined, renamed: boolean): boolean {
  if (!ours || !theirs || ours.version === theirs.version || renamed) return false;
  return ours.status === 'A' || ours.status === 'D' || theirs.status === 'D';
}

async function mergedOverlaps(
  scratch: string,
  { ours, theirs, base, needsMerge }: Pair,
  changes: (key: string, ask: () => Promise<Changes>) => Promise<Changes>,
): Promise<FileOverlap[]> {
  if (!needsMerge || !ours.snapshot || !theirs.snapshot) return [];
  const { top } = ours;
  const since = (commit: string) => changes(`${base} ${commit}`, () => changesIn(scratch, top, base, commit));
  const [ourChanges, theirChanges] = [await since(ours.snapshot), await since(theirs.snapshot)];
  const meeting = [...meetingPaths(ourChanges, theirChanges)].sort();
  if (meeting.length === 0) return [];
  const renames = async (commit: string, own: Changes) =>
    meeting.some((path) => own.get(path)?.status === 'D') ? renamesIn(scratch, top, base, commit) : undefined;
  const ourRenames = await renames(ours.snapshot, ourChanges);
  const theirRenames = await renames(theirs.snapshot, theirChanges);
  const conflicts = await conflictsOf(scratch, top, [ours.snapshot, theirs.snapshot]);
  return meeting.flatMap((path): FileOverlap[] => {
    const [our, their] = [ourChanges.get(path), theirChanges.get(path)];
    // Git reports the conflict of a renamed file under its new name. Both sides know it by the old one.
    const [ourName, theirName] = [ourRenames?.get(path) ?? path, theirRenames?.get(path) ?? path];
    const conflict = conflicts
      ? conflicts.has(path) || (ourName !== theirName && (conflicts.has(ourName) || conflicts.has(theirName)))
      : plainlyConflicts(our, their, ourName !== theirName);
    const differs = our && their && our.version !== their.version;
    return conflict || differs ? [{ tops: [ours.top, theirs.top], path: decode(path), conflict }] : [];
  });
}

/** Conflicts come first, and among those the merged files, so that build output does not crowd them out. */
function listed({ ours, theirs, newConflicts }: Pair, merged: FileOverlap[]): FileOverlap[] {
  const known = new Set(merged.map(({ path }) => path));
  const created = newConflicts
    .map((path): FileOverlap => ({ tops: [ours.top, theirs.top], path: decode(path), conflict: true }))
    .filter(({ path }) => !known.has(path));
  return [...merged, ...created]
    .sort((a, b) => Number(b.conflict) - Number(a.conflict))
    .slice(0, MAX_OVERLAPS_PER_PAIR);
}

async function overlapsAmong(scratch: string, sides: [Side, ...Side[]]): Promise<FileOverlap[]> {
  await createScratch(scratch, sides[0]);
  const counts = countNewFiles(sides);
  for (const side of sides) side.newFiles = await readNewFiles(scratch, side, counts);
  const pairs = await suspectPairs(sides);
  for (const side of new Set(pairs.flatMap(({ ours, theirs, needsMerge }) => (needsMerge ? [ours, theirs] : [])))) {
    // Git gives up on a file that changes while it is read, so it gets a second try.
    side.snapshot = (await snapshot(scratch, side, side.wanted)) ?? (await snapshot(scratch, side, side.wanted));
  }
  const changes = remembering<Changes>();
  const overlaps: FileOverlap[] = [];
  for (const pair of pairs) overlaps.push(...listed(pair, await mergedOverlaps(scratch, pair, changes)));
  return overlaps;
}

/**
 * The files that two of these worktrees of one repository have both changed since they parted.
 * Rejects only when the scan failed in a way that may pass, such as a timeout.
 */
export async function findOverlaps(tops: string[]): Promise<FileOverlap[]> {
  await removeAbandonedFolders();
  const distinct = new Set(tops);
  if (distinct.size < 2) return [];
  const repositories = new Map<string, Side[]>();
  for (const top of distinct) {
    const worktree = await readWorktree(top);
    if (!worktree) continue;
    const side: Side = { ...worktree, newFiles: new Map(), wanted: { shared: new Set(), maybeRenamed: new Set() } };
    repositories.set(side.repository, [...(repositories.get(side.repository) ?? []), side]);
  }
  const overlaps: FileOverlap[][] = [];
  for (const [first, ...others] of repositories.values()) {
    if (first && others.length > 0)
      overlaps.push(await withScratchFolder((scratch) => overlapsAmong(scratch, [first, ...others])));
  }
  return overlaps.flat();
}
