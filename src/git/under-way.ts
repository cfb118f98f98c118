// A rebase or a merge that has stopped half-way. The worktree's HEAD and files are then git's, and nobody's work.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { peek } from '../base/files.js';
import { branchIn, type Checkout } from './checkout.js';

function rebaseFact({ gitDir }: Checkout, name: string): string | undefined {
  return (peek(join(gitDir, 'rebase-merge', name)) ?? peek(join(gitDir, 'rebase-apply', name)))?.trim();
}

export const headBeforeRebase = (checkout: Checkout): string | undefined => rebaseFact(checkout, 'orig-head');

export const isMerging = ({ gitDir }: Checkout): boolean => existsSync(join(gitDir, 'MERGE_HEAD'));

/** The branch that is checked out or being rebased, or else the short commit id. */
export function workBranch(checkout: Checkout): string | undefined {
  return /^refs\/heads\/(.+)/.exec(rebaseFact(checkout, 'head-name') ?? '')?.[1] ?? branchIn(checkout.gitDir);
}
