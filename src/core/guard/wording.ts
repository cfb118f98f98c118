// What a command would do, for denials and for the notes to its victims. Notes are stored as text, so this is not in render/.

import { someLabels } from '../../base/lists.js';
import { slashedRelative } from '../../base/paths.js';
import type { Harm } from './harms.js';

const MOST_NAMED = 8;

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
  if (kind === 'drop-commits') return someLabels(items, MOST_NAMED);
  // There may be a hundred thousand, and the rest are only counted.
  const shown = items.toSorted().map((path, at) => (at < MOST_NAMED ? slashedRelative(directory, path) || '.' : ''));
  return someLabels(shown, MOST_NAMED);
}

/** The note to a victim of a command that was not denied. */
export const describeLetThrough = (runner: string, kind: Harm['kind'], items: string[], directory: string): string =>
  `${runner} was let through with a command that would ${WOULD[kind]('your')} (${listHarmed(kind, items, directory)}).`;
