// What a command would do, for denials and for the notes to its victims. Notes are stored as text, so this is not in render/.

import { someLabels } from '../../base/lists.js';
import { slashedRelative } from '../../base/paths.js';
import { shellWord } from '../../base/quoting.js';
import { findCheckout } from '../../git/checkout.js';
import type { Harm } from './harms.js';

export const WOULD: Record<Harm['kind'], (whose: string) => string> = {
  discard: (whose) => `discard or hide ${whose} uncommitted work`,
  stage: (whose) => `stage or commit ${whose} uncommitted work`,
  'move-branch': (whose) => `move the branch under ${whose} uncommitted work`,
  'take-stash': (whose) => `take ${whose} stash`,
  'drop-commits': (whose) => `amend ${whose} commit, or take it off the branch`,
  'remove-worktree': (whose) => `remove ${whose} worktree`,
  write: (whose) => `change ${whose} claimed files`,
};

/** A victim's files, from the reader's directory, or its commits. */
export function listHarmed(kind: Harm['kind'], items: string[], directory: string): string {
  return someLabels(kind === 'drop-commits' ? items : items.map((path) => slashedRelative(directory, path) || '.'), 8);
}

const MOST_NAMED = 20;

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
