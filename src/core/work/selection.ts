// The work that `diff`, `commit`, `undo` or `try` is asked about.
import { join } from 'node:path';
import { Refusal } from '../../base/errors.js';
import { sha256 } from '../../base/hash.js';
import { groupBy, someLabels } from '../../base/lists.js';
import { exactRelative, isWithin, slashedRelative } from '../../base/paths.js';
import { HUMAN } from '../../base/person.js';
import { quote, someNames, visible } from '../../base/text.js';
import type { Checkout } from '../../git/checkout.js';
import { commitOf } from '../../git/revisions.js';
import { Journal } from '../../journal/journal.js';
import { isBehind } from '../../journal/looking.js';
import type { FileRow } from '../../journal/tables.js';
import { type Counts, marksOf, type Weave } from '../../journal/weave.js';
import { allWork, lastTurnOf, weaveOf } from '../../journal/work.js';
import type { Context } from '../config/context.js';
import { ownCommand } from '../config/settings.js';
import { lookAt } from '../guard/looks.js';
import { workCommand } from '../guard/offers.js';
import { sameName } from '../messages/names.js';

export interface Request {
  context: Context;
  checkout: Checkout;
  /** Where the command runs, from which paths are shown. */
  directory: string;
  authors: string[];
  /** Who runs it: an agent, or Human. */
  caller: string;
  /** Absolute paths of files or folders. With none, all of the work. */
  files: string[];
  /** Only the changes of the author's last turn. */
  lastTurn?: boolean | undefined;
  /** The fingerprint of the work that the caller has seen, and means. */
  shown?: string;
  /** Tells the caller why nothing is happening. */
  onWait?: (text: string) => void;
}

/** One file that holds some of the work. */
export interface Share extends FileRow {
  weave: Weave;
  /** It holds no other change. */
  isWhole: boolean;
  isSure: boolean;
}

export interface Selection {
  journal: Journal;
  /** The commit that the weaves are against. Empty before the first. */
  head: string;
  counts: Counts;
  shares: Share[];
  /** If not, the journal is as the last hook left it. */
  hasLooked: boolean;
}

export async function journalOf({ settings }: Context, { top }: Checkout): Promise<Journal> {
  const journal = await Journal.find(settings.home, top);
  if (journal) return journal;
  throw new Refusal(
    'not-found',
    `No agent with hooks has worked in ${visible(top)}, so nobody's work is known there.`,
    'Use git itself. `setup` adds the hooks.',
  );
}

export function authorsIn({ tables }: Journal): string[] {
  const sessions = tables.all<{ name: string }>(
    "SELECT substr(name, 12) AS name FROM facts WHERE name LIKE 'session of %'",
  );
  return [...new Set([...sessions.map(({ name }) => name), ...allWork(tables).map(({ by }) => by), HUMAN])];
}

/** Each name once, spelt as in `known`, which has the authors of that checkout or repository. */
export function spelledAs(known: string[], names: string[], where: 'checkout' | 'repository'): string[] {
  const find = (name: string): string => {
    const found = known.find((one) => sameName(one, name));
    if (found) return found;
    throw new Refusal(
      'not-found',
      `No author named ${quote(name)} has worked in this ${where}.`,
      `Here: ${visible(someNames(known))}.`,
    );
  };
  return [...new Set(names.map(find))];
}

export const spell = ({ directory, checkout }: Request, path: string): string =>
  slashedRelative(directory, join(checkout.top, path));

/** Looks first. In a sandbox that cannot be recorded, and then the hook before this command must have seen all. */
export async function select(request: Request): Promise<Selection> {
  const { context, checkout, authors, files } = request;
  const { top } = checkout;
  const { journal = await journalOf(context, checkout), hasLooked, troubles } = await lookAt(context, top);
  const { tables } = journal;
  const since = request.lastTurn ? lastTurnOf(tables, authors[0] ?? '') : 0;
  const counts: Counts = ({ by, at }) => authors.includes(by) && at >= since;
  const isNamed = (path: string): boolean =>
    files.length === 0 || files.some((file) => isWithin(file, join(top, path)));
  // One transaction, so that no other look comes between the weaves and the commit that they are against.
  tables.run('BEGIN');
  const head = tables.fact('commit') ?? '';
  const paths = groupBy(
    allWork(tables).filter(({ by, path }) => authors.includes(by) && isNamed(path)),
    ({ path }) => path,
  );
  const shares = [...paths.keys()].flatMap((path): Share[] => {
    const [row, weave = []] = [tables.get<FileRow>('SELECT * FROM files WHERE path = $1', path), weaveOf(tables, path)];
    const marks = marksOf(weave);
    const own = marks.filter(counts);
    return row && own.length > 0
      ? [{ ...row, weave, isWhole: own.length === marks.length, isSure: own.every(({ sure }) => sure) }]
      : [];
  });
  tables.run('COMMIT');
  if (
    !hasLooked &&
    (authors.some((author) => isBehind(journal, { author })) || ((await commitOf(top, 'HEAD')) ?? '') !== head)
  )
    throw new Refusal(
      'unavailable',
      `The files have changed since they were last recorded. ${troubles.join(' ')}`,
      'Nothing was changed. In a sandbox, run this as a command of its own.',
    );
  const without = files.find((file) => !shares.some(({ path }) => isWithin(file, join(top, path))));
  if (without !== undefined) {
    const all = ownCommand(context.settings, ['changes', '--project', top]);
    throw new Refusal(
      'not-found',
      visible(`${spell(request, exactRelative(top, without))} holds no uncommitted work of ${someNames(authors)}.`),
      `Nothing was changed. To see who has what: ${all}`,
    );
  }
  return { journal, head, counts, shares, hasLooked };
}

/** The command again, for these authors and files. It runs from any folder. */
export function commandFor(
  { context, checkout }: Request,
  words: string[],
  authors: string[],
  paths: string[],
): string {
  return workCommand(context.settings, checkout.top, words, authors, paths);
}

/** Undefined unless it has to be asked whether probable work is meant. `offer` gives the command for some of the shares. */
export function choiceOfProbable(
  request: Request,
  { shares }: Selection,
  offer: (shares: Share[], paths: string[]) => string,
): string | undefined {
  const [probable, sure] = [shares.filter(({ isSure }) => !isSure), shares.filter(({ isSure }) => isSure)];
  if (request.files.length > 0 || probable.length === 0) return undefined;
  return [
    `The changes in these files are only probably ${someNames(request.authors)}'s: ${someLabels(
      probable.map(({ path }) => spell(request, path)),
      30,
    )}`,
    `With them: ${offer(shares, shares.length > 30 ? ['.'] : pathsOf([...sure, ...probable]))}`,
    ...(sure.length > 0 ? [`Without them: ${offer(sure, pathsOf(sure))}`] : []),
  ].join('\n');
}

/** Changes whenever one of these files does, or whose work it holds. */
export const fingerprintOf = (rows: FileRow[]): string =>
  sha256(JSON.stringify(rows.map(({ path, digest, mode, head, work }) => [path, digest, mode, head, work]))).slice(
    0,
    16,
  );

export const pathsOf = (shares: Share[]): string[] => shares.map(({ path }) => path);
