// What a worktree has changed, by name alone. Only plumbing is used, which never refreshes the index.
import { realpath } from 'node:fs/promises';
import { resolve } from 'node:path';
import { findCheckout } from './checkout.js';
import { decode, fields, filterSettings, type GitOptions, git } from './run.js';
import { headBeforeRebase, isMerging } from './under-way.js';

export interface PathChange {
  /** Git's letter: A, D, M, T or U. */
  status: string;
  /** The new mode and object id. */
  version: string;
}
export type Changes = Map<string, PathChange>;

export interface WorktreeState {
  top: string;
  repository: string;
  head: string;
  /** Tracked files first. It includes files that were only touched. */
  uncommitted: Changes;
  /** A rebase or a merge has stopped half-way. The rest is then as it was before, without anything uncommitted. */
  isUnderWay?: boolean;
  /** For the commands that read the worktree's files. */
  withoutFilters: GitOptions;
}

const RAW = ['--raw', '-z', '--no-abbrev', '--no-renames', '--ignore-submodules=dirty'];

function parseChanges(output: string | undefined): Changes {
  const changes: Changes = new Map();
  for (const [, mode, id, status = '', path = ''] of (output ?? '').matchAll(
    /:\d+ (\d+) \w+ (\w+) (\w)\0([^\0]+)\0/g,
  )) {
    changes.set(path, { status, version: `${mode} ${id}` });
  }
  return changes;
}

export async function changesBetween(top: string, from: string, to: string, options?: GitOptions): Promise<Changes> {
  return from === to ? new Map() : parseChanges(await git(top, ['diff-tree', '-r', ...RAW, from, to, '--'], options));
}

export async function filtersOff(top: string): Promise<GitOptions> {
  return { emptied: await filterSettings(top) };
}

/** Nothing when this is not the top of a worktree with a commit. */
export async function readWorktree(top: string): Promise<WorktreeState | undefined> {
  const facts = await git(top, ['rev-parse', '--show-cdup', '--git-common-dir', '--verify', 'HEAD']);
  const [, shared, head] = /^\n(.+)\n([0-9a-f]{40,64})\n$/s.exec(decode(facts ?? '')) ?? [];
  if (!shared || !head) return undefined;
  const repository = await realpath(resolve(top, shared)).catch(() => undefined);
  const withoutFilters = await filtersOff(top);
  const checkout = findCheckout(top);
  const before = checkout && (headBeforeRebase(checkout) ?? (isMerging(checkout) ? head : undefined));
  if (repository && before)
    return { top, repository, head: before, uncommitted: new Map(), isUnderWay: true, withoutFilters };
  const [tracked, untracked] = await Promise.all([
    git(top, ['diff-index', ...RAW, head, '--'], withoutFilters),
    git(top, ['ls-files', '-z', '--others', '--exclude-standard']),
  ]);
  if (repository === undefined || tracked === undefined) return undefined;
  const uncommitted = parseChanges(tracked);
  for (const path of fields(untracked)) {
    // A repository inside this one is listed with a slash.
    if (path.endsWith('/')) continue;
    // A file that was taken out of the index is listed as deleted too, and is not new.
    uncommitted.set(path, { status: uncommitted.has(path) ? 'M' : 'A', version: '' });
  }
  return { top, repository, head, uncommitted, withoutFilters };
}
