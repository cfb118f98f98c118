// Tells a worktree's own changes from those that are on the default branch.
import { once } from '../base/once.js';
import { landedUpTo } from './landed.js';
import type { MergeCommits, Merger } from './merger.js';
import { commitTree, treeWithChanges } from './scratch.js';
import type { Changes, WorktreeState } from './worktree.js';

/** A worktree's work, held against the default branch. */
export interface Unlanded {
  top: string;
  /** The commit at which the worktree left the default branch, and that branch's tip. */
  fork: string;
  tip: string;
  /** With the default branch as `theirs`. The base includes what has landed of the worktree's changes to files in conflict. */
  merge: MergeCommits;
  /** The paths that conflict with the default branch. */
  conflicts: string[];
  /** The same work as a commit on the default branch's tip. Undefined if git cannot merge. */
  rebased(): Promise<string | undefined>;
}

/** The same two trees, as if they had parted after the changes to these files that have landed. */
async function pastLanded(
  merger: Merger,
  worktree: WorktreeState,
  merge: MergeCommits,
  paths: string[],
): Promise<MergeCommits> {
  const { scratch } = merger;
  const landed: Changes = new Map();
  for (const [path, commit] of await landedUpTo(scratch, worktree.top, merge, paths)) {
    const change = (await merger.changes(worktree.top, merge.base, commit)).get(path);
    if (change) landed.set(path, change);
  }
  const tree = landed.size > 0 && (await treeWithChanges(scratch, worktree, merge.base, landed));
  const base = tree && (await commitTree(scratch, worktree, tree, merge.base));
  if (!base) return merge;
  const ours = await commitTree(scratch, worktree, `${merge.ours}^{tree}`, base);
  const theirs = await commitTree(scratch, worktree, `${merge.theirs}^{tree}`, base);
  return ours && theirs ? { base, ours, theirs } : merge;
}

/** `plain` is the merge of the worktree's snapshot with the default branch's tip. */
export async function unlandedOf(merger: Merger, worktree: WorktreeState, plain: MergeCommits): Promise<Unlanded> {
  const { top } = worktree;
  const conflictsOf = async (merge: MergeCommits): Promise<string[]> =>
    [...(await merger.overlaps(top, merge))].flatMap(([path, conflict]) => (conflict ? path : []));
  // A merge drops a change that both sides have. It only stumbles where one of them has changed those lines again.
  const suspects = await conflictsOf(plain);
  const merge = suspects.length > 0 ? await pastLanded(merger, worktree, plain, suspects) : plain;
  async function rebase(): Promise<string | undefined> {
    if (plain.base === plain.theirs) return plain.ours;
    const tree = (await merger.merged(top, merge))?.tree;
    return tree && commitTree(merger.scratch, worktree, tree, plain.theirs);
  }
  return {
    top,
    fork: plain.base,
    tip: plain.theirs,
    merge,
    conflicts: await conflictsOf(merge),
    rebased: once(rebase),
  };
}

/** Whether the default branch has changed a file, or put something in its way, since the worktree left it. */
export async function hasMovedOn(merger: Merger, side: Unlanded, path: string): Promise<boolean> {
  return side.conflicts.includes(path) || (await merger.changes(side.top, side.fork, side.tip)).has(path);
}

async function hasOwnChange(merger: Merger, { top, merge }: Unlanded, path: string): Promise<boolean> {
  const own = (await merger.changes(top, merge.base, merge.ours)).get(path);
  return own !== undefined && own.version !== (await merger.changes(top, merge.base, merge.theirs)).get(path)?.version;
}

/** Whether an overlap of two worktrees remains, and as a conflict, when each is given all that has landed. */
export async function afterLanding(
  merger: Merger,
  [ours, theirs]: [Unlanded, Unlanded],
  path: string,
  conflict: boolean,
): Promise<{ conflict: boolean } | undefined> {
  const { top, tip } = ours;
  const names = [path];
  for (const { fork } of [ours, theirs]) names.push(await merger.nameIn(top, fork, tip, path));
  for (const side of [ours, theirs]) {
    const changed = await Promise.all(names.map((name) => hasOwnChange(merger, side, name)));
    if (!changed.includes(true)) return undefined;
  }
  const [our, their] = [await ours.rebased(), await theirs.rebased()];
  if (!our || !their) return { conflict };
  const overlaps = await merger.overlaps(top, { base: tip, ours: our, theirs: their });
  const verdicts = names.flatMap((name) => overlaps.get(name) ?? []);
  return verdicts.length > 0 ? { conflict: conflict && verdicts.includes(true) } : undefined;
}
