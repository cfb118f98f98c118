// What git says about a few known files. Paths are relative to the top of the worktree.
import { decode, fields, git } from './run.js';

/** Past this many, asking about the whole worktree is safer than a long command line. */
const MOST_NAMED = 100;
/** Clocks and the times in commits may be a little apart. */
const SLACK_SECONDS = 120;

/** The files with uncommitted changes among these files and folders. Ignored ones never count. Undefined without git. */
export async function dirtyAmong(top: string, paths: string[]): Promise<Set<string> | undefined> {
  const named = paths.length > MOST_NAMED || paths.includes('') ? [] : paths;
  const output = await git(top, [
    '--literal-pathspecs',
    'status',
    '--porcelain',
    '-z',
    '-uall',
    '--no-renames',
    '--ignore-submodules',
    '--',
    ...named,
  ]);
  return output === undefined ? undefined : new Set(fields(output).map((line) => decode(line.slice(3))));
}

/** The id that each regular file would have in a commit. */
export async function blobIds(top: string, paths: string[]): Promise<Map<string, string>> {
  const ids = new Map<string, string>();
  for (let start = 0; start < paths.length; start += MOST_NAMED) {
    const some = paths.slice(start, start + MOST_NAMED);
    const lines = (await git(top, ['hash-object', '--', ...some]))?.split('\n') ?? [];
    for (const [index, path] of some.entries()) if (lines[index]) ids.set(path, lines[index]);
  }
  return ids;
}

/** Whether a commit on any branch, made since a time, holds this version of a file. With no blob, the version is its deletion. */
export async function wasCommitted(top: string, path: string, blob: string | null, since: number): Promise<boolean> {
  const after = `--max-age=${Math.floor(since / 1000) - SLACK_SECONDS}`;
  const args = [
    'log',
    'HEAD',
    '--branches',
    after,
    '--full-history',
    '-m',
    '--root',
    '--raw',
    '--no-abbrev',
    '--no-renames',
    '--no-show-signature',
    '--format=',
  ];
  const changes = (await git(top, ['--literal-pathspecs', ...args, '--', path])) ?? '';
  return [...changes.matchAll(/^:\d+ \d+ \w+ (\w+) (\w)/gm)].some(([, id, status]) =>
    blob === null ? status === 'D' : id === blob,
  );
}

export async function hasCommitSince(top: string, path: string, since: number): Promise<boolean> {
  const after = `--max-age=${Math.floor(since / 1000)}`;
  return Boolean(await git(top, ['--literal-pathspecs', 'rev-list', '-1', after, 'HEAD', '--', path]));
}
