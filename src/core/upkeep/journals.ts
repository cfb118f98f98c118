// The upkeep of this machine's journals.
import { existsSync } from 'node:fs';
import { DAY } from '../../base/clock.js';
import { findCheckout } from '../../git/checkout.js';
import { carryCopies } from '../../journal/carrying.js';
import { allLabels, deleteJournal, isRemoved, Journal } from '../../journal/journal.js';
import { prune, pruneIfDue } from '../../journal/pruning.js';
import { membersOf } from '../../store/members.js';
import type { Tx } from '../../store/store.js';
import { activeCheckouts, allSummaries } from '../../store/summaries.js';
import type { Context } from '../config/context.js';
import type { Settings } from '../config/settings.js';
import { lookAt } from '../guard/looks.js';
import { deleteCallersBefore } from '../guard/session-memory.js';
import { isHere } from '../guard/summarising.js';
import { deleteOldSessions } from '../guard/upgrading.js';
import { rootOfCheckout } from '../rooms/scope.js';

const KEPT_MS = 7 * DAY;
const ANYTHING = "SELECT 1 FROM blobs UNION ALL SELECT 1 FROM losses UNION ALL SELECT 1 FROM files WHERE digest <> ''";

async function tidyJournal(context: Context, top: string): Promise<void> {
  const { home } = context.settings;
  const journal = await Journal.find(home, top);
  const isGone = isRemoved(top);
  // The checkout may only have been moved, so its work is not taken for removed at once.
  if (isGone && Date.now() - Number(journal?.tables.fact('lookedAt') ?? Date.now()) > KEPT_MS)
    await lookAt(context, top);
  if (journal) await pruneIfDue(journal);
  if (isGone && !journal?.tables.get(ANYTHING)) deleteJournal(home, top);
}

/** A journal that is busy or damaged is left for another time. */
export async function tidyJournals(context: Context): Promise<void> {
  const { home } = context.settings;
  await carryCopies(home);
  for (const { top } of allLabels(home)) await tidyJournal(context, top).catch(() => {});
  deleteCallersBefore(home, Date.now() - KEPT_MS);
  deleteOldSessions(home, Date.now() - 30 * DAY);
}

export interface RoomJournals {
  /** The room's agents. */
  names: string[];
  /** The checkouts where they have worked, and those where agents of other rooms do. */
  own: string[];
  others: string[];
}

export async function journalsOfRoom(tx: Tx, settings: Settings, room: number): Promise<RoomJournals> {
  const [members, summaries, active] = await Promise.all([membersOf(tx, room), allSummaries(tx), activeCheckouts(tx)]);
  const here = [...members.filter(({ ownRoom }) => (ownRoom ?? room) === room), ...summaries, ...active].filter(
    ({ checkout }) => isHere(settings, checkout),
  );
  const topOf = (one: { checkout: string }): string => {
    const root = rootOfCheckout(one.checkout);
    return (existsSync(root) && findCheckout(root)?.top) || root;
  };
  return {
    names: members.flatMap(({ name, ownRoom }) => ((ownRoom ?? room) === room ? name : [])),
    own: here.filter((one) => one.room === room).map(topOf),
    others: here.filter((one) => one.room !== room).map(topOf),
  };
}

/** A journal that another room needs too stays, without the earlier copies and the losses of this room's agents. */
export async function forgetJournals(home: string, { names, own, others }: RoomJournals): Promise<void> {
  await carryCopies(home);
  const labels = allLabels(home);
  const repositories = labels.flatMap(({ top, repository }) => (own.includes(top) && repository) || []);
  const tops = labels.filter(({ repository }) => repositories.includes(repository)).map(({ top }) => top);
  for (const top of new Set([...own, ...tops])) {
    const journal = others.includes(top) ? await Journal.find(home, top) : undefined;
    if (!journal) {
      deleteJournal(home, top);
      continue;
    }
    await journal.write((tables) => {
      for (const name of names) {
        tables.run('DELETE FROM copies WHERE author = $1', name);
        tables.run('DELETE FROM losses WHERE owner = $1', name);
      }
    });
    await prune(journal);
  }
}
