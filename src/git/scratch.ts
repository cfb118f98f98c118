// A temporary repository that borrows the real one's objects, and takes everything that git writes.
import { access, lstat, mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { borrowHistory } from './borrowing.js';
import { fields, type GitOptions, git } from './run.js';
import type { Changes, WorktreeState } from './worktree.js';

const MAX_FILE_BYTES = 64 * 1024 * 1024;
/** For all the files that are read only because they may be the new name of a deleted one. */
const MAX_RENAME_BYTES = 16 * 1024 * 1024;
const READABLE = 4;
const IDENTITY = {
  GIT_AUTHOR_NAME: 'scan',
  GIT_AUTHOR_EMAIL: 'scan@example.invalid',
  GIT_COMMITTER_NAME: 'scan',
  GIT_COMMITTER_EMAIL: 'scan@example.invalid',
};

/** The uncommitted files whose content is needed. */
export interface WantedFiles {
  shared: Set<string>;
  maybeRenamed: Set<string>;
}

export async function createScratch(
  scratch: string,
  { repository, head }: Pick<WorktreeState, 'repository' | 'head'>,
): Promise<void> {
  borrowHistory(scratch, repository);
  await mkdir(join(scratch, 'refs'), { recursive: true });
  await writeFile(join(scratch, 'HEAD'), 'ref: refs/heads/none\n');
  const sha256 = '[core]\nrepositoryFormatVersion = 1\n[extensions]\nobjectFormat = sha256\n';
  await writeFile(join(scratch, 'config'), head.length === 64 ? sha256 : '');
}

/** With no settings at all, git knows of no merge driver to run and no remote to fetch from. */
export function inside(scratch: string): GitOptions {
  const noSettings = {
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_CONFIG_GLOBAL: join(scratch, 'none'),
    GIT_CONFIG_COUNT: '0',
    GIT_CONFIG_PARAMETERS: '',
  };
  return { env: { GIT_DIR: scratch, GIT_WORK_TREE: '.', GIT_INDEX_FILE: join(scratch, 'none'), ...noSettings } };
}

/** Nothing for what git could not add. */
async function sizeOf({ top, uncommitted }: WorktreeState, path: string): Promise<number | undefined> {
  const file = Buffer.concat([Buffer.from(`${top}/`), Buffer.from(path, 'latin1')]);
  try {
    const stats = await lstat(file);
    if (stats.isSymbolicLink() || uncommitted.get(path)?.version.startsWith('160000')) return 0;
    await access(file, READABLE);
    return stats.isFile() ? stats.size : undefined;
  } catch {
    return undefined;
  }
}

async function filesToRead(worktree: WorktreeState, { shared, maybeRenamed }: WantedFiles): Promise<string[]> {
  const paths = [...new Set([...shared, ...maybeRenamed])].filter(
    (path) => worktree.uncommitted.get(path)?.status !== 'D',
  );
  const sizes = await Promise.all(paths.map((path) => sizeOf(worktree, path)));
  let left = MAX_RENAME_BYTES;
  return paths.filter((path, index) => {
    const size = sizes[index];
    if (size === undefined || size > (shared.has(path) ? MAX_FILE_BYTES : left)) return false;
    if (!shared.has(path)) left -= size;
    return true;
  });
}

/** For commands that read a worktree's files. The real repository's settings apply, as they decide line endings and file modes. */
function staging(scratch: string, { withoutFilters }: WorktreeState): GitOptions {
  return {
    ...withoutFilters,
    env: {
      ...IDENTITY,
      GIT_INDEX_FILE: join(scratch, 'index'),
      GIT_OBJECT_DIRECTORY: join(scratch, 'objects'),
    },
    settings: [
      `core.hooksPath=${join(scratch, 'none')}`,
      'core.splitIndex=false',
      'core.sparseCheckout=false',
      'core.safecrlf=false',
      'core.looseCompression=0',
    ],
  };
}

const asInput = (paths: string[]): string => paths.map((path) => `${path}\0`).join('');

/** The mode and object id that each file would have in a commit. No content is stored. */
export async function hashFiles(
  scratch: string,
  worktree: WorktreeState,
  paths: string[],
): Promise<Map<string, string> | undefined> {
  const options = staging(scratch, worktree);
  const input = asInput(await filesToRead(worktree, { shared: new Set(paths), maybeRenamed: new Set() }));
  await rm(join(scratch, 'index'), { force: true });
  const args = ['update-index', '--add', '--remove', '--info-only', '-z', '--stdin'];
  if ((await git(worktree.top, args, { ...options, input })) === undefined) return undefined;
  const entries = ((await git(worktree.top, ['ls-files', '--stage', '-z'], options)) ?? '').matchAll(
    /(\d+ \w+) 0\t([^\0]+)\0/g,
  );
  return new Map([...entries].map(([, version = '', path = '']) => [path, version]));
}

/** Those of the paths for which a merge keeps the lines of both sides. */
export async function unionMerged(scratch: string, top: string, paths: string[]): Promise<Set<string>> {
  const answers = fields(
    await git(top, ['check-attr', '-z', '--stdin', 'merge'], { ...inside(scratch), input: asInput(paths) }),
  );
  // Each answer is a path, the attribute's name and its value.
  return new Set(paths.filter((_, index) => answers[3 * index + 2] === 'union'));
}

/** A commit on top of the worktree's own, with its deletions and the wanted files as they are now. */
export async function snapshot(
  scratch: string,
  worktree: WorktreeState,
  wanted: WantedFiles,
): Promise<string | undefined> {
  const { top, head, uncommitted } = worktree;
  const deleted = [...uncommitted].flatMap(([path, { status }]) => (status === 'D' ? path : []));
  const present = await filesToRead(worktree, wanted);
  if (deleted.length + present.length === 0) return head;
  const options = staging(scratch, worktree);
  const update = async (flags: string[], paths: string[]) =>
    paths.length === 0 ||
    (await git(top, ['update-index', ...flags, '-z', '--stdin'], { ...options, input: asInput(paths) })) !== undefined;
  const staged =
    (await git(top, ['read-tree', head], options)) !== undefined &&
    (await update(['--force-remove'], deleted)) &&
    (await update(['--add', '--remove', '--replace'], present));
  const tree = staged && (await git(top, ['write-tree', '--missing-ok'], options))?.trim();
  return tree ? commitTree(scratch, worktree, tree, head) : undefined;
}

export async function commitTree(
  scratch: string,
  worktree: WorktreeState,
  tree: string,
  ...parents: string[]
): Promise<string | undefined> {
  const args = ['commit-tree', '--no-gpg-sign', ...parents.flatMap((parent) => ['-p', parent]), '-m', 'Snapshot', tree];
  return (await git(worktree.top, args, staging(scratch, worktree)))?.trim();
}

/** A commit's tree, with other versions of some files. */
export async function treeWithChanges(
  scratch: string,
  worktree: WorktreeState,
  commit: string,
  changes: Changes,
): Promise<string | undefined> {
  const options = staging(scratch, worktree);
  const input = asInput([...changes].map(([path, { version }]) => `${version}\t${path}`));
  const staged =
    (await git(worktree.top, ['read-tree', commit], options)) !== undefined &&
    (await git(worktree.top, ['update-index', '-z', '--index-info'], { ...options, input })) !== undefined;
  return staged ? (await git(worktree.top, ['write-tree', '--missing-ok'], options))?.trim() : undefined;
}

/** New names by old name. */
export async function renamesIn(
  scratch: string,
  top: string,
  base: string,
  commit: string,
): Promise<Map<string, string>> {
  const args = ['diff-tree', '-r', '-z', '-M', '--name-status', '--diff-filter=R', base, commit, '--'];
  const renames = ((await git(top, args, inside(scratch))) ?? '').matchAll(/R\d+\0([^\0]+)\0([^\0]+)\0/g);
  return new Map([...renames].map(([, from = '', to = '']) => [from, to]));
}

export interface Merged {
  /** With conflict markers where there are conflicts. */
  tree: string;
  conflicts: Set<string>;
}

/** Nothing before git 2.38, or when a partial clone lacks the content. */
export async function mergeIn(scratch: string, top: string, commits: string[]): Promise<Merged | undefined> {
  const args = ['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', ...commits];
  const [tree, ...paths] = fields(await git(top, args, { ...inside(scratch), allowOne: true }));
  // A file that is in the way of a folder, or of a link, is moved to "name~commit".
  const suffix = new RegExp(`~(${commits.join('|')})$`);
  return tree ? { tree, conflicts: new Set(paths.map((path) => path.replace(suffix, ''))) } : undefined;
}
