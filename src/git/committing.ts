// Making a commit of a given tree, and putting it on the branch. Only the last step changes the checkout.

import { accessSync, constants, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { sleep, steadyNow } from '../base/clock.js';
import { attempt, Refusal } from '../base/errors.js';
import { visible } from '../base/text.js';
import { gitAsUser } from './as-user.js';
import type { Checkout } from './checkout.js';
import type { RefChange } from './refs.js';
import { commitOf, isSwitchedOn } from './revisions.js';
import { encode, git } from './run.js';
import { hooksFolder, makeScratchCopy, placeForCopy } from './scratch-copy.js';
import { type Entries, indexEntries, indexInfo, mustGit } from './trees.js';

const COMMIT_HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'];
const UNFINISHED = {
  MERGE_HEAD: 'merge',
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
};
const LOCK_PATIENCE_MS = 3000;

export const unfinishedIn = ({ gitDir }: Checkout): string | undefined =>
  Object.entries(UNFINISHED).find(([name]) => existsSync(join(gitDir, name)))?.[1];

export function refuseIfUnfinished(checkout: Checkout): void {
  const what = unfinishedIn(checkout);
  if (what)
    throw new Refusal(
      'conflict',
      `A ${what} is in progress in this checkout.`,
      'Nothing was changed. Try again when whoever began it has finished it.',
    );
}

export function refuseIfReadOnly({ gitDir, repository }: Checkout): void {
  if ([gitDir, join(repository, 'objects')].every((folder) => attempt(() => [accessSync(folder, constants.W_OK)])))
    return;
  throw new Refusal(
    'not-allowed',
    `${visible(gitDir)} is read-only here, as in a sandbox.`,
    'Nothing was changed. Ask for approval to run this command outside the sandbox.',
  );
}

async function hasCommitHooks(top: string): Promise<boolean> {
  const [folder, configured] = await Promise.all([
    hooksFolder(top),
    git(top, ['config', '--get-regexp', '^hook\\..*\\.event$']),
  ]);
  return Boolean(configured) || COMMIT_HOOKS.some((name) => existsSync(join(folder, name)));
}

interface Made {
  /** Undefined if git refused it in the copy, and has said why. */
  commit: string | undefined;
  /** The scratch copy, if hooks have run. */
  copy?: string;
  /** What they have done to other refs there, as when they tag the commit. */
  refs?: RefChange[];
}

/** A commit of `tree` after `head`, on no branch yet. Hooks run in a scratch copy, and may change what it holds. */
export async function makeCommit(
  checkout: Checkout,
  scratch: string,
  head: string,
  tree: string,
  message: string,
): Promise<Made> {
  const { top, repository } = checkout;
  const file = join(scratch, 'message');
  const [hasHooks, isSigned, tidied] = await Promise.all([
    hasCommitHooks(top),
    isSwitchedOn(top, 'commit.gpgSign'),
    mustGit(top, ['stripspace'], { input: encode(message) }),
  ]);
  writeFileSync(file, tidied, 'latin1');
  if (!hasHooks) {
    const { code, text, complaint } = await gitAsUser(top, [
      'commit-tree',
      ...(head ? ['-p', head] : []),
      ...(isSigned ? ['-S'] : []),
      '-F',
      file,
      tree,
    ]);
    if (code === 0) return { commit: text.trim() };
    throw new Refusal(
      'unavailable',
      `Git could not make the commit:\n${complaint.trim().split('\n').map(visible).join('\n')}\n`,
      'Nothing was changed.',
    );
  }
  const copy = placeForCopy(checkout, scratch);
  const changedRefs = await makeScratchCopy(checkout, copy, head, tree);
  const { code } = await gitAsUser(copy, ['commit', '--quiet', '-F', file], { output: 'errors', env: { PWD: copy } });
  const commit = code === 0 ? await commitOf(copy, 'HEAD') : undefined;
  if (!commit || commit === head) return { commit: undefined, copy };
  const refs = await changedRefs();
  const known = [head, ...refs.map(({ from }) => from)].flatMap((id) => (id ? `^${id}` : []));
  await mustGit(top, ['pack-objects', '-q', '--revs', join(repository, 'objects', 'pack', 'pack')], {
    env: { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(copy, '.git', 'objects')) },
    input: `${[commit, ...refs.flatMap(({ to }) => to ?? []), ...known].join('\n')}\n`,
  });
  return { commit, copy, refs };
}

const MOVED = 3;
/** One process does both steps, so that our being killed cannot come between them. */
const LAND = `!land() {
  test "$(git rev-parse -q --verify HEAD)" = "$5" || exit ${MOVED}
  git update-index -z --index-info < "$1" || exit
  test -z "$4" || git update-ref -m "$3" HEAD "$4" "$5" || { git update-index -z --index-info < "$2"; exit ${MOVED}; }
}; land`;

export interface Landing {
  head: string;
  /** Empty if only the index is to change. */
  commit: string;
  reason: string;
  /** The index's entries as they are, and as they are to be. */
  before: Entries;
  after: Entries;
}

/** Changes the index and moves the branch, or does neither. False if HEAD or those entries have changed meanwhile. */
export async function land(
  { top, gitDir }: Checkout,
  scratch: string,
  { head, commit, reason, before, after }: Landing,
): Promise<boolean> {
  const hashLength = (commit || head).length || ([...before.values()].find(Boolean)?.length ?? 47) - 7;
  const files = [after, before].map((entries, at) => {
    writeFileSync(join(scratch, `entries-${at}`), indexInfo(entries, hashLength));
    return join(scratch, `entries-${at}`);
  });
  const until = steadyNow() + LOCK_PATIENCE_MS;
  const lock = join(gitDir, 'index.lock');
  const args = ['-c', `alias.agent-messaging-land=${LAND}`, 'agent-messaging-land', ...files, reason, commit, head];
  for (let hasWaited = false; ; hasWaited = true) {
    let problem = `Git's index is locked: ${lock} exists.`;
    if (!existsSync(lock)) {
      // Whoever held the lock may have staged one of these files.
      if (hasWaited && !isDeepStrictEqual(await indexEntries(top, [...before.keys()]), before)) return false;
      const { code, complaint } = await gitAsUser(top, args, { isDetached: true });
      if (code === 0 || (code === MOVED && ((await commitOf(top, 'HEAD')) ?? '') !== head)) return code === 0;
      problem = `Git refused: ${complaint.trim().split('\n')[0]}`;
      if (!complaint.includes('.lock')) throw new Refusal('conflict', visible(problem), 'Nothing was changed.');
    }
    if (steadyNow() > until)
      throw new Refusal(
        'conflict',
        visible(problem),
        'Nothing was changed. Try again when the other git command has ended. If none runs, ask the user to delete the lock.',
      );
    await sleep(100);
  }
}
