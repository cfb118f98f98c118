import { branchIn } from './checkout.js';
import { isMerged } from './revisions.js';
import { gitText } from './run.js';
import type { WorktreeState } from './worktree.js';

export interface DefaultBranch {
  /** Such as `main`, or `origin/main` if that has commits which `main` lacks. */
  name: string;
  tip: string;
}

const [LOCAL, REMOTE] = ['refs/heads/', 'refs/remotes/origin/'];

/** The branch on which work lands. It is read from what was last fetched. */
export async function defaultBranchOf({ top, repository }: WorktreeState): Promise<DefaultBranch | undefined> {
  const ask = async (...args: string[]): Promise<string> => (await gitText(top, args)) ?? '';
  const [remoteHead, configured] = await Promise.all([
    ask('symbolic-ref', '--quiet', `${REMOTE}HEAD`),
    ask('config', '--get', 'init.defaultBranch'),
  ]);
  const names = [remoteHead.slice(REMOTE.length), configured, 'main', 'master', branchIn(repository)].filter(Boolean);
  const refs = names.flatMap((name) => [LOCAL + name, REMOTE + name]);
  const lines = await ask('for-each-ref', '--format=%(refname) %(objectname)', ...refs);
  const tips = new Map([...lines.matchAll(/^(.+) (\w+)$/gm)].map(([, ref, tip]) => [ref, tip]));
  const name = names.find((one) => tips.has(LOCAL + one) || tips.has(REMOTE + one));
  if (name === undefined) return undefined;
  const [local, remote] = [tips.get(LOCAL + name), tips.get(REMOTE + name)];
  if (local && (!remote || remote === local || (await isMerged(top, remote, local)))) return { name, tip: local };
  return remote ? { name: `origin/${name}`, tip: remote } : undefined;
}
