// Names are compared first. Only the files that both sides may have changed are then read, and merged in a scratch repository.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { decode, git } from './run.js';
import { changesIn, conflictsOf, createScratch, renamesIn, snapshot, type Wanted } from './scratch.js';
import { type Change, type Changes, changesBetween, readWorktree, type Worktree } from './worktree.js';

const MAX_OVERLAPS_PER_PAIR = 200;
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
  wanted: Wanted;
  snapshot?: string;
}

interface Pair {
  ours: Side;
  theirs: Side;
  base: string;
}

/** Asks git each question once in a scan: most pairs part at the same commit. */
function remembering<Answer>(): (key: string, ask: () => Promise<Answer>) => Promise<Answer> {
  const answers = new Map<string, Promise<Answer>>();
  return (key, ask) => {
    const answer = answers.get(key) ?? ask();
    answers.set(key, answer);
    return answer;
  };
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

/** The pairs that may overlap. Notes in each side which of its files must be read to know. */
async function suspectPairs(sides: Side[]): Promise<Pair[]> {
  const bases = remembering<string | undefined>();
  const changes = remembering<Changes>();
  const since = (base: string, { top, head, uncommitted }: Side) =>
    changes(`${base} ${top}`, async () => new Map([...(await changesBetween(top, base, head)), ...uncommitted]));
  const pairs: Pair[] = [];
  for (const [index, ours] of sides.entries()) {
    for (const theirs of sides.slice(index + 1)) {
      const heads = [ours.head, theirs.head];
      const base =
        ours.head === theirs.head
          ? ours.head
          : (await bases(heads.join(), () => git(ours.top, ['merge-base', ...heads])))?.trim();
      if (!base) continue;
      const [ourChanges, theirChanges] = [await since(base, ours), await since(base, theirs)];
      const meeting = meetingPaths(ourChanges, theirChanges);
      if (meeting.size === 0) continue;
      want(ours, ourChanges, meeting);
      want(theirs, theirChanges, meeting);
      pairs.push({ ours, theirs, base });
    }
  }
  return pairs;
}

/** What can be told without a merge: both added the file, or one deleted what the other changed. */
function plainlyConflicts(ours: Change | undefined, theirs: Change | undefined, renamed: boolean): boolean {
  if (!ours || !theirs || ours.version === theirs.version || renamed) return false;
  return ours.status === 'A' || ours.status === 'D' || theirs.status === 'D';
}

async function overlapsOf(
  scratch: string,
  { ours, theirs, base }: Pair,
  changes: (key: string, ask: () => Promise<Changes>) => Promise<Changes>,
): Promise<FileOverlap[]> {
  if (!ours.snapshot || !theirs.snapshot) return [];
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
  return meeting
    .flatMap((path): FileOverlap[] => {
      const [our, their] = [ourChanges.get(path), theirChanges.get(path)];
      // Git reports the conflict of a renamed file under its new name. Both sides know it by the old one.
      const [ourName, theirName] = [ourRenames?.get(path) ?? path, theirRenames?.get(path) ?? path];
      const conflict = conflicts
        ? conflicts.has(path) || (ourName !== theirName && (conflicts.has(ourName) || conflicts.has(theirName)))
        : plainlyConflicts(our, their, ourName !== theirName);
      const differs = our && their && our.version !== their.version;
      return conflict || differs ? [{ tops: [ours.top, theirs.top], path: decode(path), conflict }] : [];
    })
    .sort((a, b) => Number(b.conflict) - Number(a.conflict))
    .slice(0, MAX_OVERLAPS_PER_PAIR);
}

async function overlapsAmong(sides: Side[]): Promise<FileOverlap[]> {
  const pairs = await suspectPairs(sides);
  if (!pairs[0]) return [];
  const scratch = await mkdtemp(join(resolve(tmpdir()), 'agent-messaging-scan-'));
  try {
    await createScratch(scratch, pairs[0].ours);
    for (const side of new Set(pairs.flatMap(({ ours, theirs }) => [ours, theirs]))) {
      // Git gives up on a file that changes while it is read, so it gets a second try.
      side.snapshot = (await snapshot(scratch, side, side.wanted)) ?? (await snapshot(scratch, side, side.wanted));
    }
    const changes = remembering<Changes>();
    const overlaps: FileOverlap[] = [];
    for (const pair of pairs) overlaps.push(...(await overlapsOf(scratch, pair, changes)));
    return overlaps;
  } finally {
    await rm(scratch, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});
  }
}

/**
 * The files that two of these worktrees of one repository have both changed since they parted.
 * Rejects only when the scan failed in a way that may pass, such as a timeout.
 */
export async function findOverlaps(tops: string[]): Promise<FileOverlap[]> {
  const distinct = new Set(tops);
  if (distinct.size < 2) return [];
  const repositories = new Map<string, Side[]>();
  for (const top of distinct) {
    const worktree = await readWorktree(top);
    if (!worktree) continue;
    const side: Side = { ...worktree, wanted: { shared: new Set(), maybeRenamed: new Set() } };
    repositories.set(side.repository, [...(repositories.get(side.repository) ?? []), side]);
  }
  const overlaps: FileOverlap[][] = [];
  for (const sides of repositories.values()) overlaps.push(await overlapsAmong(sides));
  return overlaps.flat();
}
