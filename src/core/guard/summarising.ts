// From a checkout's journal to its summaries: for the store, where other machines read them, and for views on this one.
import { join } from 'node:path';
import { steadyNow } from '../../base/clock.js';
import { statOf } from '../../base/files.js';
import { sha256 } from '../../base/hash.js';
import { groupBy } from '../../base/lists.js';
import { HUMAN } from '../../base/person.js';
import { hasCommitSince } from '../../git/dirty.js';
import type { Journal } from '../../journal/journal.js';
import { openLosses } from '../../journal/losses.js';
import { allWork } from '../../journal/work.js';
import { putShares, type Share, type Summary } from '../../store/summaries.js';
import { BOOKKEEPING_MS, tryToWrite } from '../bookkeeping.js';
import { accountOf, type Context } from '../config/context.js';
import type { Settings } from '../config/settings.js';
import { checkoutId, rootOfCheckout } from '../rooms/scope.js';
import { stillUncommitted } from './uncommitted.js';
import { isUpgradeDue } from './upgrading.js';

/** Of one list of files, the store is given so many. */
const MOST_PUBLISHED = 1000;

export const isHere = (settings: Settings, checkout: string): boolean =>
  checkout === checkoutId(accountOf(settings), rootOfCheckout(checkout));

/** One for each author that has work or an open loss. Of the person's work, only what was lost is named. */
export function sharesIn({ tables }: Journal): Share[] {
  const work = groupBy(
    allWork(tables).filter(({ by }) => by !== HUMAN),
    ({ by }) => by,
  );
  const losses = groupBy(openLosses(tables), ({ owner }) => owner);
  return [...new Set([...work.keys(), ...losses.keys()])].sort().map((name) => ({
    name,
    session: Number(tables.fact(`session of ${name}`) ?? 0),
    files: [...new Set(work.get(name)?.map(({ path }) => path))],
    losses: losses.get(name)?.map(({ number, at, paths, hasCopy }) => ({ number, at, paths, hasCopy })) ?? [],
  }));
}

/** Writes to the store only if the summaries have changed, or with `again`. `host` is an agent or a room that works in the checkout. */
export async function publish(
  { store, settings }: Context,
  journal: Journal,
  host: string | number,
  again = false,
): Promise<void> {
  if (isUpgradeDue(settings, journal)) return;
  const shares = sharesIn(journal).map((share) => ({
    ...share,
    files: share.files.slice(0, MOST_PUBLISHED),
    losses: share.losses.map((loss) => ({ ...loss, paths: loss.paths.slice(0, MOST_PUBLISHED) })),
  }));
  const checkout = checkoutId(accountOf(settings), journal.top);
  const digest = shares.length === 0 ? '' : sha256(JSON.stringify([store.location, checkout, shares]));
  if (!again && digest === (journal.tables.fact('published') ?? '')) return;
  const deadline = steadyNow() + BOOKKEEPING_MS;
  const write = store.write((tx) => putShares(tx, checkout, shares, host).then(() => true), [], deadline);
  if (await tryToWrite(write))
    await journal.write((tables) => tables.setFact('published', digest), deadline).catch(() => {});
}

/** A summary of this machine as it is now. `shares` are its journal's. Without a journal, git says which files are left. */
export async function updated<One extends Summary>(summary: One, shares: Share[] | undefined): Promise<One> {
  const { checkout, name, claims } = summary;
  const top = rootOfCheckout(checkout);
  const { files = [], losses = [] } = shares?.find((share) => share.name === name) ?? {};
  const paths = shares ? [] : summary.files;
  const leftAt = summary.stage === null ? Infinity : summary.leftAt;
  const unseen: string[] = [];
  for (const path of (await stillUncommitted({ top, paths, claims })) ?? paths) {
    // A file that was committed and has been changed again holds someone else's work.
    const isChanged = (statOf(join(top, path))?.mtimeMs ?? 0) > leftAt;
    if (!isChanged || !(await hasCommitSince(top, path, leftAt))) unseen.push(path);
  }
  return { ...summary, files: [...new Set([...files, ...unseen])].sort(), losses };
}
