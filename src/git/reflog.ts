// The commits that were made in a worktree. Its reflog tells them from those that a merge, pull or rebase has brought in.
import { decode, fields, git, gitText } from './run.js';

/** A time that HEAD was set. */
export interface LogEntry {
  id: string;
  /** The first. Empty if it has none. */
  parent: string;
  /** Epoch milliseconds, to the second. */
  time: number;
  /** The commit was made by this step. */
  isMade: boolean;
  /** Stays the same through a rebase. */
  print: string;
}

const MOST_COMMITS = 1000;
const PRINT = '%at %ae %s';
const MAKES = /^(commit|cherry-pick|revert|am)\b|^merge .*: Merge made/;

async function logOf(top: string, format: string, ...args: string[]): Promise<string[][]> {
  const options = [`--format=${format}`, '--no-show-signature', `--max-count=${MOST_COMMITS}`];
  const text = await gitText(top, ['log', ...options, ...args, 'HEAD', '--']);
  return text ? text.split('\n').map((line) => line.split('\0')) : [];
}

/** Since a time, when the worktree was at `base`. Newest first. */
export async function reflogSince(top: string, since: number, base: string | null): Promise<LogEntry[]> {
  const lines = await logOf(top, `%H%x00%P%x00%gd%x00%gs%x00${PRINT}`, '--walk-reflogs', '--date=unix');
  const entries = lines.map(([id = '', parents = '', selector = '', reason = '', print = '']) => ({
    id,
    parent: parents.split(' ')[0] ?? '',
    time: 1000 * Number(/\{(\d+)/.exec(selector)?.[1]),
    isMade: MAKES.test(reason),
    print,
  }));
  // The reflog counts whole seconds, so `base` marks the place within one.
  const end = entries.findIndex(
    ({ id, time, isMade }) => time + 1000 <= since || (id === base && (isMade || time <= since)),
  );
  return end < 0 ? entries : entries.slice(0, end);
}

/** `branch` is given for a commit that HEAD does not have. */
export type Kept = { id: string; branch?: string };

/** The commits as they are now, perhaps rebased. Those that were undone or amended are left out. */
export async function stillKept(top: string, made: LogEntry[]): Promise<Kept[]> {
  const history = made.length > 0 ? await logOf(top, `%H%x00${PRINT}`) : [];
  const kept: Kept[] = [];
  for (const { id, print } of made) {
    const [inHead] = history.find((line) => line[0] === id) ?? history.find((line) => line[1] === print) ?? [];
    const branch = inHead
      ? undefined
      : await gitText(top, [
          'for-each-ref',
          '--count=1',
          '--format=%(refname:lstrip=2)',
          '--contains',
          id,
          'refs/heads',
        ]);
    if (inHead) kept.push({ id: inHead });
    else if (branch) kept.push({ id, branch });
  }
  return kept;
}

export async function filesOfCommits(top: string, commits: { id: string }[]): Promise<string[]> {
  const input = commits.map(({ id }) => `${id}\n`).join('');
  const args = ['diff-tree', '--stdin', '-r', '-z', '--root', '--name-only', '--no-renames', '--no-commit-id'];
  return input ? fields(await git(top, args, { input })).map(decode) : [];
}
