import { decode, fields, git, gitText } from './run.js';
import { changesBetween } from './worktree.js';

const parse = async (top: string, flags: string[], name: string): Promise<string | undefined> =>
  name.startsWith('-') ? undefined : gitText(top, ['rev-parse', '--verify', '--quiet', ...flags, name]);

export const commitOf = (top: string, name: string): Promise<string | undefined> => parse(top, [], `${name}^{commit}`);

/** A worktree that is on no branch goes by its commit. */
export const commitOfBranch = async (top: string, branch: string): Promise<string | undefined> =>
  (await commitOf(top, `refs/heads/${branch}`)) ?? commitOf(top, branch);

/** What a branch that was at `tip` is called now. Undefined if it has been deleted. */
export async function presentName(top: string, branch: string, tip: string | null): Promise<string | undefined> {
  if (await commitOf(top, `refs/heads/${branch}`)) return branch;
  const listing = ['for-each-ref', '--count=1', '--format=%(refname:lstrip=2)', `--points-at=${tip}`, 'refs/heads'];
  return (tip && (await gitText(top, listing))) || ((await commitOf(top, branch)) && branch);
}

/** The local branch that a name such as `main`, `HEAD` or `@{-1}` stands for. */
export async function branchOf(top: string, name: string): Promise<string | undefined> {
  return /^refs\/heads\/(.+)/.exec((await parse(top, ['--symbolic-full-name'], name)) ?? '')?.[1];
}

/** The commit of the one remote branch with this name, from which git would make a local one. */
export async function remoteCommitOf(top: string, name: string): Promise<string | undefined> {
  const commits = await gitText(top, ['for-each-ref', '--format=%(objectname)', `refs/remotes/*/${name}`]);
  return commits?.includes('\n') ? undefined : commits;
}

export async function isMerged(top: string, commit: string, into = 'HEAD'): Promise<boolean> {
  return (await git(top, ['merge-base', '--is-ancestor', commit, into])) !== undefined;
}

export async function isSwitchedOn(top: string, setting: string): Promise<boolean> {
  return (await gitText(top, ['config', '--type=bool', '--get', setting])) === 'true';
}

/** The files that differ from HEAD in a commit, each with its mode and id there, or undefined if it is not there. */
export async function versionsIn(top: string, commit: string): Promise<Map<string, string | undefined>> {
  const changes = [...(await changesBetween(top, 'HEAD', commit))];
  return new Map(changes.map(([path, { status, version }]) => [decode(path), status === 'D' ? undefined : version]));
}

export interface Commit {
  id: string;
  /** The first. Empty if it has none. */
  parent: string;
  /** Epoch milliseconds, to the second. */
  time: number;
  subject: string;
}

/** The newest commits that these arguments of `git log` give. */
export async function listCommits(top: string, revisions: string[], most = 50): Promise<Commit[]> {
  const format = ['--format=%H%x00%P%x00%ct%x00%s', '--no-show-signature', `--max-count=${most}`];
  const lines = (await gitText(top, ['log', ...format, '--end-of-options', ...revisions, '--']))?.split('\n') ?? [];
  return lines.map((line) => {
    const [id = '', parents = '', seconds, subject = ''] = line.split('\0');
    return { id, parent: parents.split(' ')[0] ?? '', time: Number(seconds) * 1000, subject };
  });
}

export async function newestStash(top: string): Promise<{ time: number; paths: string[] } | undefined> {
  const [stash] = await listCommits(top, ['refs/stash'], 1);
  const names =
    stash && (await git(top, ['stash', 'show', '--include-untracked', '--name-only', '--no-renames', '-z']));
  return stash && names ? { time: stash.time, paths: fields(names).map(decode) } : undefined;
}
