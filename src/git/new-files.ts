// Files that several worktrees have created, such as build output that is not ignored. Two versions of one have no common
// ancestor, so their hashes tell whether they conflict. Each is hashed once, and neither copied nor merged for each pair.
import { hashFiles, unionMerged } from './scratch.js';
import type { WorktreeState } from './worktree.js';

const MAX_READS = 5000;
/** The object ids of no content, in SHA-1 and SHA-256. */
const EMPTY =
  / (e69de29bb2d1d6434b8b29ae775ad8c2e48c5391|473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813)$/;

export interface NewFile {
  /** How many of the worktrees have created it. */
  worktrees: number;
  /** Its mode and object id, unless it was not read. */
  version: string | undefined;
  /** Git may merge it with a different version: it is empty, or has the attribute `merge=union`. */
  mayMerge: boolean;
}

const createdIn = ({ uncommitted }: WorktreeState): string[] =>
  [...uncommitted].flatMap(([path, { status }]) => (status === 'A' ? path : []));

/** For each uncommitted new file, the number of worktrees that have it. */
export function countNewFiles(worktrees: WorktreeState[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const worktree of worktrees) {
    for (const path of createdIn(worktree)) counts.set(path, (counts.get(path) ?? 0) + 1);
  }
  return counts;
}

/** Those of a worktree's new files that another has too. */
export async function readNewFiles(
  scratch: string,
  worktree: WorktreeState,
  counts: Map<string, number>,
): Promise<Map<string, NewFile>> {
  const rarestFirst = createdIn(worktree)
    .map((path) => ({ path, worktrees: counts.get(path) ?? 0 }))
    .filter(({ worktrees }) => worktrees > 1)
    .sort((a, b) => a.worktrees - b.worktrees);
  const paths = rarestFirst.slice(0, MAX_READS).map(({ path }) => path);
  if (paths.length === 0) return new Map();
  // Git gives up on a file that changes while it is read, so it gets a second try.
  const versions = (await hashFiles(scratch, worktree, paths)) ?? (await hashFiles(scratch, worktree, paths));
  const unions = await unionMerged(scratch, worktree.top, paths);
  return new Map(
    rarestFirst.map(({ path, worktrees }) => {
      const version = versions?.get(path);
      return [path, { worktrees, version, mayMerge: unions.has(path) || EMPTY.test(version ?? '') }];
    }),
  );
}

/** Undefined if only a merge can tell. */
export function compareNewFiles(ours: NewFile, theirs: NewFile): 'no overlap' | 'conflict' | undefined {
  if (!ours.version || !theirs.version || ours.version === theirs.version) return 'no overlap';
  return ours.mayMerge || theirs.mayMerge ? undefined : 'conflict';
}
