// The notes that tell an agent about its work. They are stored as text, so they are written here and not in render/.

import { someLabels } from '../../base/lists.js';
import { slashedRelative } from '../../base/paths.js';
import { shellWord } from '../../base/quoting.js';
import { findCheckout } from '../../git/checkout.js';
import type { Harm } from './harms.js';

const MOST_NAMED = 20;

interface Files {
  /** Absolute. */
  paths: string[];
  /** Those that have a copy. */
  copied: string[];
}

/** Absolute paths, since the shell may be anywhere. */
export function restoreCommand(owner: string, copied: [string, ...string[]], before?: number): string {
  const start = [
    'agent-messaging restore --agent',
    shellWord(owner),
    ...(before ? ['--before', new Date(before).toISOString()] : []),
  ];
  const top = findCheckout(copied[0])?.top;
  if (top === undefined) return [...start, '--print', shellWord(copied[0])].join(' ');
  const named = copied.map(shellWord).join(' ');
  return [...start, copied.length <= MOST_NAMED && named.length < 1000 ? named : `--project ${shellWord(top)}`].join(
    ' ',
  );
}

function howToRestore(owner: string, { paths, copied }: Files, before?: number): string {
  const [first, ...more] = copied;
  if (first === undefined) return 'No copy is saved.';
  const command = restoreCommand(owner, [first, ...more], before);
  const some = copied.length < paths.length ? ' of those that have one' : '';
  return findCheckout(first)
    ? `To put back your last copy${some}: ${command}`
    : `Its worktree is gone. To see your last copy of a file: ${command}`;
}

const listed = (paths: string[], directory: string): string =>
  someLabels(
    paths.map((path) => slashedRelative(directory, path)),
    8,
  );

export interface Loss extends Files {
  /** None of it is left in the files. */
  isGone: boolean;
  /** Who is known to have edited the files since. */
  by: string | undefined;
  /** Set if the agent has edited the files again, so that its newest copies are not the ones that it lost. */
  before: number | undefined;
}

export function describeLostWork(owner: string, directory: string, loss: Loss): string {
  const what = loss.by
    ? `${loss.by} has since edited ${listed(loss.paths, directory)}, where you have uncommitted work. Check that it is kept.`
    : `Your uncommitted work in ${listed(loss.paths, directory)} was ${loss.isGone ? 'removed' : 'changed'}, by something that we did not see you do.`;
  return `${what} ${howToRestore(owner, loss, loss.before)}`;
}

export function describeUnchecked(
  owner: string,
  directory: string,
  runner: string,
  would: string,
  files: Files,
): string {
  const where = files.paths.length > 0 ? ` (${listed(files.paths, directory)})` : '';
  return `${runner} was let through with a command that would ${would}${where}. ${files.paths.length > 0 ? howToRestore(owner, files) : ''}`.trim();
}

export const WOULD: Record<Harm['kind'], (whose: string) => string> = {
  discard: (whose) => `discard or hide ${whose} uncommitted work`,
  stage: (whose) => `stage or commit ${whose} uncommitted work`,
  'move-branch': (whose) => `move the branch under ${whose} uncommitted work`,
  'take-stash': (whose) => `take ${whose} stash`,
  write: (whose) => `change ${whose} claimed files`,
};
