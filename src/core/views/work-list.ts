// All uncommitted work in a repository's checkouts. It needs no store, and in a sandbox it is as the last hook found it.
import { Refusal } from '../../base/errors.js';
import { groupBy } from '../../base/lists.js';
import { visible } from '../../base/text.js';
import { type Checkout, submodulesOf } from '../../git/checkout.js';
import { allLabels, isRemoved, type Journal } from '../../journal/journal.js';
import { allWork } from '../../journal/work.js';
import type { Context } from '../config/context.js';
import { freshJournal } from '../guard/looks.js';
import type { Place } from '../rooms/places.js';

/** One author's work in one file. A subagent's counts as its agent's. */
export interface ListedWork {
  agent: string;
  /** The checkout's top, which `path` is relative to. */
  directory: string;
  path: string;
  added: number;
  removed: number;
  sure: boolean;
  buildsOn: string[];
}

/** The place's own checkout comes first. Undefined if no checkout of the repository has a journal. */
export async function listWork(context: Context, { checkout, directory }: Place): Promise<ListedWork[] | undefined> {
  if (!checkout)
    throw new Refusal(
      'not-found',
      `${visible(directory)} is in no git checkout, and changes are recorded only in those.`,
      'Run this in the project, or give --project.',
    );
  const tops = topsAround(context.settings.home, checkout);
  const journals = (await Promise.all(tops.map((top) => freshJournal(context, top)))).filter(
    (one) => one !== undefined,
  );
  if (journals.length === 0) return undefined;
  return journals.flatMap(workOf);
}

/** This checkout, the repository's others that have a journal, and their submodules. */
export function topsAround(home: string, checkout: Checkout): string[] {
  const others = allLabels(home)
    .filter(({ top, repository }) => repository === checkout.repository && !isRemoved(top))
    .map(({ top }) => top);
  return [...new Set([checkout.top, ...others.sort()])].flatMap((top) => [top, ...submodulesOf(top)]);
}

export function workOf({ top, tables }: Journal): ListedWork[] {
  return [...groupBy(allWork(tables), ({ by, path }) => `${by}\n${path}`).values()]
    .map((parts) => ({
      agent: parts[0].by,
      directory: top,
      path: parts[0].path,
      added: parts.reduce((sum, { added }) => sum + added, 0),
      removed: parts.reduce((sum, { removed }) => sum + removed, 0),
      sure: parts.every(({ sure }) => sure),
      buildsOn: parts[0].buildsOn,
    }))
    .sort((a, b) => a.agent.localeCompare(b.agent));
}
