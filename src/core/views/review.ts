// A room's uncommitted work, for the person to read. It comes from the journals as the last look left them, and starts no git.
import { DAY, MINUTE } from '../../base/clock.js';
import { Refusal } from '../../base/errors.js';
import { groupBy } from '../../base/lists.js';
import { HUMAN } from '../../base/person.js';
import { quote } from '../../base/text.js';
import { type Checkout, findCheckout } from '../../git/checkout.js';
import { hunksIn } from '../../journal/hunks.js';
import { Journal } from '../../journal/journal.js';
import type { FileRow } from '../../journal/tables.js';
import { type Counts, marksOf } from '../../journal/weave.js';
import { turnsOf, weaveOf } from '../../journal/work.js';
import { type FinishedTurn, turnsSince } from '../../store/activity.js';
import { getRoom } from '../../store/rooms.js';
import { activeCheckouts, allSummaries } from '../../store/summaries.js';
import type { Context } from '../config/context.js';
import { seesWords } from '../config/settings.js';
import { isHere } from '../guard/summarising.js';
import { rootOfCheckout } from '../rooms/scope.js';
import { fingerprintOf } from '../work/selection.js';
import type { AuthorsWork, FileDiff, Review, ReviewedTurn, TimeSpan } from './review-types.js';
import { type UnlandedBranch, unlandedInWorktrees } from './unlanded.js';
import { topsAround, workOf } from './work-list.js';

const TURNS_MS = 7 * DAY;
const MOST_TURNS = 30;
const FOLDED = { lines: 400, characters: 40_000 };
const UNFOLDED = { lines: 5000, characters: 500_000 };
const MOST_IN_LINE = 2000;

interface Sites {
  /** A worktree of each repository of this machine in which the room's agents have worked. */
  checkouts: Checkout[];
  /** All of their worktrees that may have a journal. */
  tops: string[];
  elsewhere: Review['elsewhere'];
}

async function sitesOf({ store, settings }: Context, key: number): Promise<Sites> {
  const [room, members, summaries, machine] = await store.read((tx) =>
    Promise.all([getRoom(tx, key), activeCheckouts(tx), allSummaries(tx), tx.machine]),
  );
  const roots = [...members, ...summaries].flatMap(({ room, checkout }) =>
    room === key && isHere(settings, checkout) ? rootOfCheckout(checkout) : [],
  );
  const found = [...new Set([...(room.machine === machine ? [room.path] : []), ...roots])].flatMap(
    (root) => findCheckout(root) ?? [],
  );
  const checkouts = [...groupBy(found, ({ repository }) => repository).values()].map(([first]) => first);
  return {
    checkouts,
    tops: [...new Set(checkouts.flatMap((checkout) => topsAround(settings.home, checkout)))],
    elsewhere: summaries
      .filter(({ room, checkout, files }) => room === key && files.length > 0 && !isHere(settings, checkout))
      .map(({ name, checkout, files }) => ({ agent: name, checkout, paths: files })),
  };
}

/** A directory that a request names is only ever compared with those that we know. */
export async function journalInRoom(context: Context, room: number, directory: string): Promise<Journal> {
  const { tops } = await sitesOf(context, room);
  const journal = tops.includes(directory) ? await Journal.find(context.settings.home, directory) : undefined;
  if (journal) return journal;
  throw new Refusal(
    'not-found',
    `${quote(directory)} is no checkout of this room on this machine.`,
    'Files can be read and changed only where `serve` runs.',
  );
}

/** The newest first. The journal's own times say which changes belong to a turn, and whether it was in this checkout. */
function turnsIn({ tables }: Journal, agent: string, turns: FinishedTurn[]): ReviewedTurn[] {
  const times = turnsOf(tables, agent);
  return turns
    .flatMap(({ name, startedAt, endedAt, outcome, prompt, lastWords, files }) => {
      const middle = (startedAt + endedAt) / 2;
      const [from, to = endedAt] = [times.findLast((time) => time <= middle), times.find((time) => time > middle)];
      return name === agent && from !== undefined && from > startedAt - MINUTE
        ? { from, to, endedAt, outcome, prompt, lastWords, files: JSON.parse(files) as string[] }
        : [];
    })
    .slice(-MOST_TURNS)
    .reverse();
}

function authorsOf(journal: Journal, turns: FinishedTurn[]): AuthorsWork[] {
  const { top, tables } = journal;
  const rows = tables.all<FileRow>('SELECT path, digest, mode, head, work FROM files');
  const [rowsByPath, work] = [groupBy(rows, ({ path }) => path), workOf(journal)];
  const [byPath, byAgent] = [groupBy(work, ({ path }) => path), groupBy(work, ({ agent }) => agent)];
  const versionOf = (files: { path: string }[]): string =>
    fingerprintOf(files.flatMap(({ path }) => rowsByPath.get(path) ?? []));
  const names = new Set([...byAgent.keys(), ...turns.flatMap(({ name, files }) => (files === '[]' ? [] : name))]);
  return [...names]
    .map((agent) => ({
      agent,
      directory: top,
      version: versionOf(byAgent.get(agent) ?? []),
      files: (byAgent.get(agent) ?? []).map(({ path, added, removed, sure, buildsOn }) => ({
        ...{ path, added, removed, sure, buildsOn },
        others: (byPath.get(path) ?? []).flatMap((one) => (one.agent === agent ? [] : one.agent)),
        version: versionOf([{ path }]),
      })),
      turns: turnsIn(journal, agent, turns),
    }))
    .filter(({ files, turns }) => files.length + turns.length > 0);
}

export async function reviewRoom(context: Context, room: number): Promise<Review> {
  const [{ tops, elsewhere }, stored] = await Promise.all([
    sitesOf(context, room),
    context.store.read((tx) => turnsSince(tx, room, tx.now - TURNS_MS)),
  ]);
  const turns = seesWords('person', context.settings)
    ? stored
    : stored.map((turn) => ({ ...turn, prompt: null, lastWords: null }));
  const journals = await Promise.all(tops.map((top) => Journal.find(context.settings.home, top)));
  const rank = ({ agent, files }: AuthorsWork): number => (files.length === 0 ? 2 : Number(agent === HUMAN));
  return {
    authors: journals
      .flatMap((journal) => (journal ? authorsOf(journal, turns) : []))
      .sort((a, b) => rank(a) - rank(b)),
    elsewhere,
  };
}

export async function unlandedInRoom(context: Context, room: number): Promise<UnlandedBranch[]> {
  return (await Promise.all((await sitesOf(context, room)).checkouts.map(unlandedInWorktrees))).flat();
}

/** A diff that is too large to show unasked has no lines. Unfolded, it has as many as a page can bear. */
export function folded({ hunks, ...rest }: Omit<FileDiff, 'leftOut'>, isUnfolded: boolean): FileDiff {
  const left = { ...(isUnfolded ? UNFOLDED : FOLDED) };
  const fits = ({ text }: { text: string }): boolean => {
    left.characters -= Math.min(text.length, isUnfolded ? MOST_IN_LINE : Infinity);
    return --left.lines >= 0 && left.characters >= 0;
  };
  const cut = (text: string): string =>
    text.length > MOST_IN_LINE ? `${text.slice(0, MOST_IN_LINE).toWellFormed()}… (cut short)` : text;
  const kept = hunks.map((lines) => lines.filter(fits).map((line) => ({ ...line, text: cut(line.text) })));
  const [all, shown] = [hunks.flat().length, kept.flat().length];
  if (shown < all && !isUnfolded) return { ...rest, hunks: [], leftOut: all };
  return { ...rest, hunks: kept.filter((lines) => lines.length > 0), leftOut: all - shown };
}

const changesBy =
  (agent: string, turn?: TimeSpan): Counts =>
  ({ by, at }) =>
    by === agent && (!turn || (at >= turn.from && at <= turn.to));

export function diffOfWork(
  { tables }: Journal,
  { agent, path, turn }: { agent: string; path: string; turn: TimeSpan | undefined },
  isUnfolded: boolean,
): FileDiff {
  return folded(hunksIn(weaveOf(tables, path) ?? [], changesBy(agent, turn)), isUnfolded);
}

/** The files in which some of a turn's changes are still uncommitted. */
export function filesOfTurn(
  journal: Journal,
  agent: string,
  turn: TimeSpan,
): Pick<AuthorsWork['files'][number], 'path' | 'added' | 'removed'>[] {
  return workOf(journal).flatMap(({ agent: author, path }) => {
    const weave = author === agent ? (weaveOf(journal.tables, path) ?? []) : [];
    if (!marksOf(weave).some(changesBy(agent, turn))) return [];
    const lines = hunksIn(weave, changesBy(agent, turn)).hunks.flat();
    const count = (wanted: string): number => lines.filter(({ kind }) => kind === wanted).length;
    return { path, added: count('added'), removed: count('removed') };
  });
}
