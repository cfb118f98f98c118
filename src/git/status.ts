// Asking for `git status`, and reading its answer. Paths are relative to the top of the worktree.
import { decode, fields, pathspecs } from './run.js';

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

const OPTIONS = '--porcelain=v2 -z --branch --no-ahead-behind -uall --no-renames --ignore-submodules'.split(' ');

/** With `paths`, among those files and folders alone. */
export const statusArguments = (paths: string[] = []): string[] => [
  '--literal-pathspecs',
  'status',
  ...OPTIONS,
  ...pathspecs(paths),
];

interface Status {
  /** Empty before the first commit. */
  commit: string;
  files: Map<string, Versions>;
  /** Of the files, those that neither HEAD nor the index has. */
  untracked: Set<string>;
  submodules: string[];
}

const version = (mode = '', id = ''): string | undefined => (mode === '000000' ? undefined : `${mode} ${id}`);

export function parseStatus(output: string): Status {
  const status: Status = { commit: '', files: new Map(), untracked: new Set(), submodules: [] };
  const { files } = status;
  for (const line of fields(decode(output))) {
    if (line[0] === '#') status.commit = /^# branch\.oid (\w+)$/.exec(line)?.[1] ?? status.commit;
    else if (line[0] === '?') {
      // One with a slash is a repository inside this one. A file that was taken out of the index is listed twice.
      if (line.endsWith('/')) continue;
      const path = line.slice(2);
      if (!files.has(path)) status.untracked.add(path);
      files.set(path, { head: files.get(path)?.head, index: undefined, work: ON_DISK });
    } else {
      const parts = line.split(' ');
      const [kind, letters = '', submodule = '', headMode, indexMode, workMode, headId, indexId] = parts;
      const path = parts.slice(kind === 'u' ? 10 : 8).join(' ');
      if (submodule[0] === 'S') status.submodules.push(path);
      // In a conflict, HEAD's version is the second of three.
      if (kind === 'u') files.set(path, { head: version(parts[4], parts[8]), index: CONFLICTED, work: ON_DISK });
      else {
        const index = letters[1] === 'A' ? INTENDED : version(indexMode, indexId);
        const work = letters[1] === '.' ? index : workMode === '000000' ? undefined : ON_DISK;
        files.set(path, { head: version(headMode, headId), index, work });
      }
    }
  }
  return status;
}
