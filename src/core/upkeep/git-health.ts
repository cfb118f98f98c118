// Whether git works in a project. Everywhere else, a git that refuses is taken to have nothing to say.

import { basename } from 'node:path';
import { excerpt } from '../../base/text.js';
import { findCheckout } from '../../git/checkout.js';
import { runGit } from '../../git/run.js';

export interface GitHealth {
  /** The top of the checkout. */
  top: string;
  fault?: { problem: string; fix: string };
}

/** Reads the settings, HEAD and the index. No file has this path, so the size of the checkout hardly matters. */
const TRIAL = ['status', '--porcelain=v2', '--untracked-files=no', '--ignore-submodules', '--', '.git/none'];

/** Git's own advice on a repository of another user, with the path quoted as it needs it. */
const TRUST_COMMAND = /git config --global --add safe\.directory .+/;

/** Undefined outside a git checkout. Rejects if git does not finish. */
export async function examineGit(directory: string): Promise<GitHealth | undefined> {
  const checkout = findCheckout(directory);
  if (!checkout || basename(checkout.gitDir) === '.jj') return undefined;
  const { top } = checkout;
  const result = await runGit(top, TRIAL);
  if (!result)
    return { top, fault: { problem: 'git is not on the PATH', fix: 'Install git, and restart your clients.' } };
  if (result.output !== undefined) return { top };
  const reason = /^fatal: (.+)/m.exec(result.complaint)?.[1] ?? result.complaint.trim().split('\n')[0] ?? '';
  const problem = `git refuses to work in ${top} (${excerpt(reason, 200)})`;
  const trust = TRUST_COMMAND.exec(result.complaint)?.[0];
  const fix = trust ? `If you trust its owner, run \`${trust}\`.` : 'Run `git status` there, and mend what it names.';
  return { top, fault: { problem, fix } };
}
