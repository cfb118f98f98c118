// Reads git's own files and starts no git process: this runs on every call, and must work where git is not installed.

import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { peek } from '../base/files.js';
import { LONGEST_PATH, realPath, upwards } from '../base/paths.js';
import { reftableHead } from './reftable.js';

export interface Checkout {
  /** The top of this worktree. */
  top: string;
  /** The top of the main worktree. A bare repository has none, and stands in for it. */
  mainTop: string;
  /** This worktree's own folder of metadata. */
  gitDir: string;
  /** The git directory that all worktrees of the repository share. */
  repository: string;
}

function gitDirAt(directory: string): string | undefined {
  const dotGit = join(directory, '.git');
  if (!existsSync(dotGit)) return undefined;
  if (statSync(dotGit).isDirectory()) return realPath(dotGit);
  const target = /^gitdir: (.+?)\r?$/m.exec(peek(dotGit) ?? '')?.[1];
  return target === undefined ? undefined : realPath(resolve(directory, target));
}

function mainTopOf(repository: string): string {
  if (basename(repository) === '.git' || gitDirAt(dirname(repository)) === repository) return dirname(repository);
  const written = /^[ \t]*worktree = (.+)$/m.exec(peek(join(repository, 'config')) ?? '')?.[1];
  // Git quotes a value that holds # or ;, and escapes quotes and backslashes.
  const submoduleTop = written?.replace(/\\(["\\])|"/g, '$1');
  return submoduleTop === undefined ? repository : realPath(resolve(repository, submoduleTop));
}

function gitCheckoutAt(top: string): Checkout | undefined {
  const gitDir = gitDirAt(top);
  if (gitDir === undefined) return undefined;
  const pointer = join(gitDir, 'commondir');
  const shared = existsSync(pointer) ? peek(pointer)?.trim() : undefined;
  if (!shared) return { top, mainTop: top, gitDir, repository: gitDir };
  const repository = realPath(resolve(gitDir, shared));
  return { top, mainTop: mainTopOf(repository), gitDir, repository };
}

/** `.jj/repo` is a folder in a Jujutsu repository's first workspace. In the others it is a file with that folder's path. */
function jujutsuCheckoutAt(top: string): Checkout | undefined {
  const own = join(top, '.jj');
  const entry = join(own, 'repo');
  if (!existsSync(entry)) return undefined;
  const shared = statSync(entry).isDirectory() ? entry : realPath(resolve(own, peek(entry)?.trim() || 'repo'));
  const first = dirname(dirname(shared));
  const { mainTop = first, repository = shared } = gitCheckoutAt(first) ?? {};
  return { top, mainTop, gitDir: own, repository };
}

export function findCheckout(directory: string): Checkout | undefined {
  for (const top of upwards(directory)) {
    const checkout = gitCheckoutAt(top) ?? jujutsuCheckoutAt(top);
    if (checkout) return checkout;
  }
  return undefined;
}

/** The checkout of a repository that a path lies in, looking past repositories that are nested in it. */
export function checkoutWithin(repository: string, path: string): Checkout | undefined {
  if (path.length > LONGEST_PATH) return undefined;
  let checkout = findCheckout(path);
  while (checkout && checkout.repository !== repository && dirname(checkout.top) !== checkout.top)
    checkout = findCheckout(dirname(checkout.top));
  return checkout?.repository === repository ? checkout : undefined;
}

/** The same path in the main worktree. */
export function inMainWorktree({ top, mainTop }: Checkout, path: string): string {
  return join(mainTop, relative(top, path));
}

/** A quick guess, to spare most checkouts the question to git of which branch is the default. */
export function isOnSideBranch({ top }: Checkout): boolean {
  return !['main', 'master', undefined].includes(currentBranch(top));
}

export function hasLinkedWorktrees({ repository }: Checkout): boolean {
  return existsSync(join(repository, 'worktrees'));
}

/** The branch of the worktree with this folder of metadata, or the short commit id when it is on none. */
export function branchIn(gitDir: string): string | undefined {
  const written = peek(join(gitDir, 'HEAD'))?.trim();
  // A repository that keeps its refs in a reftable has only a placeholder here.
  const head = written?.endsWith('/.invalid') ? reftableHead(gitDir) : written;
  if (!head) return undefined;
  return head.startsWith('ref: ') ? head.replace(/^ref: (refs\/heads\/)?/, '') : head.slice(0, 7);
}

export function currentBranch(directory: string): string | undefined {
  const checkout = findCheckout(directory);
  return checkout && branchIn(checkout.gitDir);
}

/** The tops of all the repository's worktrees, starting with this one and the main one. */
export function worktreeTops({ top, mainTop, repository }: Checkout): string[] {
  const folder = join(repository, 'worktrees');
  const linked = (existsSync(folder) ? readdirSync(folder).sort() : []).flatMap((name) => {
    const dotGit = peek(join(folder, name, 'gitdir'))?.trim();
    return dotGit ? dirname(resolve(folder, name, dotGit)) : [];
  });
  return [...new Set([top, mainTop, ...linked])];
}

/** The tops of the submodules that are checked out, at any depth. */
export function submodulesOf(top: string): string[] {
  const listed = existsSync(join(top, '.gitmodules')) ? peek(join(top, '.gitmodules')) : undefined;
  return [...(listed ?? '').matchAll(/^\s*path\s*=\s*"?(.+?)"?\s*$/gm)]
    .map(([, path = '']) => join(top, path))
    .filter((folder) => folder.length > top.length && realPath(folder) === folder && existsSync(join(folder, '.git')))
    .flatMap((folder) => [folder, ...submodulesOf(folder)]);
}
