// What git says about a few known files. Paths are relative to the top of the worktree.
import { decode, fields, git, pathspecs } from './run.js';

/** The files with uncommitted changes among these files and folders. Ignored ones never count. Undefined without git. */
export async function dirtyAmong(top: string, paths: string[]): Promise<Set<string> | undefined> {
  const output = await git(top, [
    '--literal-pathspecs',
    'status',
    '--porcelain',
    '-z',
    '-uall',
    '--no-renames',
    '--ignore-submodules',
    ...pathspecs(paths.includes('') ? [] : paths),
  ]);
  return output === undefined ? undefined : new Set(fields(output).map((line) => decode(line.slice(3))));
}

export async function hasCommitSince(top: string, path: string, since: number): Promise<boolean> {
  const after = `--max-age=${Math.floor(since / 1000)}`;
  return Boolean(await git(top, ['--literal-pathspecs', 'rev-list', '-1', after, 'HEAD', '--', path]));
}
