// The commits of a branch that are not on the default branch, by whatever way they might have got there.
import { type CommitPaths, commitsBetween } from './commit-paths.js';
import { defaultBranchOf } from './default-branch.js';
import { landedUpTo } from './landed.js';
import type { MergeCommits } from './merger.js';
import { branchOf, commitOfBranch } from './revisions.js';
import { decode, gitText } from './run.js';
import { createScratch, mergeIn } from './scratch.js';
import { withScratchFolder } from './scratch-folder.js';
import { changesBetween, type WorktreeState } from './worktree.js';

export interface UnlandedCommits {
  /** The default branch. */
  onto: string;
  /** No branch has these commits: they go by the id of the last. */
  isDetached: boolean;
  /** The newest first. Empty if all have landed. */
  commits: Pick<CommitPaths, 'id' | 'subject'>[];
  /** The files in which a merge would conflict. Null if git cannot tell. */
  conflicts: string[] | null;
}

async function stillOut(top: string, merge: MergeCommits): Promise<CommitPaths[]> {
  const [commits, changed, differing] = await Promise.all([
    commitsBetween(top, merge.theirs, merge.ours),
    changesBetween(top, merge.base, merge.ours),
    changesBetween(top, merge.theirs, merge.ours),
  ]);
  const open = new Set([...changed.keys()].filter((path) => differing.has(path)));
  if (open.size === 0) return [];
  const upTo = merge.base === merge.theirs ? new Map() : await landedUpTo(undefined, top, merge, [...open]);
  if (upTo.size === 0 && open.size === changed.size) return commits;
  return commits.filter(({ id, paths }) => {
    for (const path of paths) if (upTo.get(path) === id) open.delete(path);
    return paths.some((path) => open.has(path));
  });
}

/** `top` is any worktree of the repository. Undefined if there is no such branch, or no default branch to hold it against. */
export async function unlandedCommits(
  { top, repository }: Pick<WorktreeState, 'top' | 'repository'>,
  branch: string,
): Promise<UnlandedCommits | undefined> {
  const head = await commitOfBranch(top, branch);
  if (!head) return undefined;
  const state: WorktreeState = { top, repository, head, uncommitted: new Map(), withoutFilters: {} };
  const target = await defaultBranchOf(state);
  const base = target && (await gitText(top, ['merge-base', head, target.tip]));
  if (!target || !base) return undefined;
  const isOn = base === head || target.name === `origin/${branch}`;
  const commits = isOn ? [] : await stillOut(top, { base, ours: head, theirs: target.tip });
  const isDetached = head.startsWith(branch) && !(await branchOf(top, branch));
  const found = { onto: target.name, isDetached, commits: commits.map(({ id, subject }) => ({ id, subject })) };
  if (commits.length === 0 || base === target.tip) return { ...found, conflicts: [] };
  const merged = await withScratchFolder(async (scratch) => {
    await createScratch(scratch, state);
    return mergeIn(scratch, top, [head, target.tip]);
  }).catch(() => undefined);
  return { ...found, conflicts: merged ? [...merged.conflicts].map(decode) : null };
}
