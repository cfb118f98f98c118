// The versions that each uncommitted file has, and which files git knows. Paths are relative to the worktree's top.

import { decode, fields, git } from './run.js';
import { filtersOff } from './worktree.js';

/** Equal values mean equal content, and undefined means that the file is not there. */
export interface Versions {
  head: string | undefined;
  index: string | undefined;
  work: string | undefined;
}

/** In the index after `git add -N`, and for a file with a conflict. */
export const INTENDED = 'intended';
export const CONFLICTED = 'conflicted';
const ON_DISK = 'on disk';

const version = (mode = '', id = ''): string | undefined => (mode === '000000' ? undefined : `${mode} ${id}`);

/** Nothing when git refuses. */
export async function uncommittedVersions(top: string): Promise<Map<string, Versions> | undefined> {
  const args = ['status', '--porcelain=v2', '-z', '--untracked-files=all', '--no-renames', '--ignore-submodules=all'];
  const output = await git(top, args, await filtersOff(top));
  if (output === undefined) return undefined;
  const files = new Map<string, Versions>();
  for (const line of fields(decode(output))) {
    const parts = line.split(' ');
    const [kind, letters = '', , headMode, indexMode, workMode, headId, indexId] = parts;
    if (kind === '1') {
      const index = letters[1] === 'A' ? INTENDED : version(indexMode, indexId);
      const work = letters[1] === '.' ? index : workMode === '000000' ? undefined : ON_DISK;
      files.set(parts.slice(8).join(' '), { head: version(headMode, headId), index, work });
    } else if (kind === 'u') {
      files.set(parts.slice(10).join(' '), { head: version(parts[4], parts[8]), index: CONFLICTED, work: ON_DISK });
    } else if (kind === '?' && !line.endsWith('/')) {
      // A file that was taken out of the index is listed twice. One with a slash is a repository inside this one.
      const path = line.slice(2);
      files.set(path, { head: files.get(path)?.head, index: undefined, work: ON_DISK });
    }
  }
  return files;
}

/** `git ls-files`, with pathspecs that are relative to the directory. Nothing when git refuses. */
export async function listFiles(directory: string, flags: string[], specs: string[]): Promise<string[] | undefined> {
  const output = await git(directory, ['ls-files', '-z', '--full-name', ...flags, '--', ...specs]);
  return output === undefined ? undefined : fields(decode(output));
}
