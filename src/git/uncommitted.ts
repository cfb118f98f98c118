// The versions that each uncommitted file has, and which files git knows. Paths are relative to the worktree's top.

import { decode, fields, git } from './run.js';
import { parseStatus, statusArguments, type Versions } from './status.js';
import { filtersOff } from './worktree.js';

/** Nothing when git refuses. */
export async function uncommittedVersions(top: string): Promise<Map<string, Versions> | undefined> {
  const output = await git(top, statusArguments(), await filtersOff(top));
  return output === undefined ? undefined : parseStatus(output).files;
}

/** `git ls-files`, with pathspecs that are relative to the directory. Nothing when git refuses. */
export async function listFiles(directory: string, flags: string[], specs: string[]): Promise<string[] | undefined> {
  const output = await git(directory, ['ls-files', '-z', '--full-name', ...flags, '--', ...specs]);
  return output === undefined ? undefined : fields(decode(output));
}
