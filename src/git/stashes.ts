import { decode, fields, git } from './run.js';

const MOST_STASHES = 200;

/** A stash, as `git stash list` shows it now. */
export interface Stash {
  /** Such as `stash@{1}`. */
  name: string;
  commit: string;
  /** Epoch milliseconds, to the second. */
  time: number;
  /** The files that it holds, relative to the top of a worktree. */
  paths: string[];
}

/** Newest first. */
export async function listStashes(top: string): Promise<Stash[]> {
  const args = ['rev-list', '--walk-reflogs', '--timestamp', '--parents', `--max-count=${MOST_STASHES}`, 'refs/stash'];
  const lines = ((await git(top, [...args, '--'])) ?? '').split('\n').filter(Boolean);
  const stashes = lines.map((line) => {
    // The third parent, if there is one, holds the untracked files.
    const [seconds, commit = '', base, , untracked] = line.split(' ');
    return { time: Number(seconds) * 1000, commit, base, untracked };
  });
  if (stashes.length === 0) return [];
  const input = stashes.map(({ commit, base, untracked }) => `${commit} ${base}\n${untracked ? `${untracked}\n` : ''}`);
  const diff = ['diff-tree', '--stdin', '-r', '-z', '--root', '--name-only', '--no-renames'];
  const pathsOf = new Map(
    stashes.flatMap(({ commit, untracked }) => [commit, untracked]).map((id) => [id, new Set<string>()]),
  );
  let current: Set<string> | undefined;
  for (const field of fields(decode((await git(top, diff, { input: input.join('') })) ?? ''))) {
    if (pathsOf.has(field)) current = pathsOf.get(field);
    else current?.add(field);
  }
  return stashes.map(({ commit, time, untracked }, place) => ({
    name: `stash@{${place}}`,
    commit,
    time,
    paths: [commit, untracked].flatMap((id) => [...(pathsOf.get(id) ?? [])]),
  }));
}
