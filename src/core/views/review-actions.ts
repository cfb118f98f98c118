// What the person does to files from the dashboard: undoing work, and putting back what was lost.
import { join } from 'node:path';
import { Refusal } from '../../base/errors.js';
import { HUMAN } from '../../base/person.js';
import { quote, visible } from '../../base/text.js';
import { findCheckout } from '../../git/checkout.js';
import { hunksIn } from '../../journal/hunks.js';
import type { Journal } from '../../journal/journal.js';
import { piecesOf, removalsOf } from '../../journal/losses.js';
import type { Weave } from '../../journal/weave.js';
import { allWork } from '../../journal/work.js';
import type { Context } from '../config/context.js';
import { Shelf } from '../guard/shelf.js';
import { type Undone, undoWork } from '../work/undoing.js';
import { folded } from './review.js';
import type { LostLines } from './review-types.js';

const MOST_FILES = 10;

/** Without `path`, all of the author's work in the checkout. What is only probable was shown as such, so it goes too. */
export function undoShown(
  context: Context,
  { top, tables }: Journal,
  { agent, path, version }: { agent: string; path: string | undefined; version: string },
): Promise<Undone> {
  const checkout = findCheckout(top);
  if (checkout?.top !== top || !allWork(tables, path === undefined ? undefined : [path]).some(({ by }) => by === agent))
    throw new Refusal(
      'not-found',
      `${quote(agent)} has no uncommitted work in ${quote(path ?? top)}. It may have been undone or committed.`,
      'Nothing was changed.',
    );
  const files = [join(top, path ?? '')];
  return undoWork({ context, checkout, directory: top, authors: [agent], caller: HUMAN, files, shown: version });
}

/** As the change that restoring would make. */
export function lostLines({ tables }: Journal, loss: number, isUnfolded: boolean): LostLines {
  const removals = removalsOf(tables, loss).reverse();
  const files = removals.slice(0, MOST_FILES).map((removal) => {
    const weave = piecesOf(removal).flatMap(
      ({ mark, added, removed }): Weave => [
        ...removed.map(({ text }) => ({ text, removedBy: mark })),
        ...added.map(({ text }) => ({ text, addedBy: mark })),
      ],
    );
    const diff = hunksIn(weave, () => true);
    return { path: removal.path, diff: folded(diff, isUnfolded) };
  });
  return { files, more: removals.length - files.length };
}

/** Gives the files that it changed. A loss that is back already changes none. */
export async function restoreLoss(context: Context, { top }: Journal, loss: number): Promise<string[]> {
  const outcomes = await (await Shelf.of(context, top)).mend({ loss }, []);
  const restored = [...new Set(outcomes.flatMap(({ path, result }) => (result === 'restored' ? path : [])))];
  const skipped = outcomes.flatMap((one) => (one.result === 'skipped' ? visible(`${one.path} ${one.why}.`) : []));
  if (skipped.length === 0) return restored;
  throw new Refusal(
    'conflict',
    `${skipped.length} file(s) were left as they are, and ${restored.length} restored. ${skipped.slice(0, MOST_FILES).join(' ')}`,
    'Copy the lost lines by hand.',
  );
}

/** All that the dashboard asks for runs within this. */
export { withoutProjectCode } from '../../git/run.js';
