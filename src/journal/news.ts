// What an agent has yet to hear of the files that it has seen. Several changes in a row by one author become one.
import { groupBy } from '../base/lists.js';
import { once } from '../base/once.js';
import { HUMAN } from '../base/person.js';
import { isCommitRunning } from '../git/commit-process.js';
import { callRows, isAbandoned } from './calls.js';
import { headOf } from './head-news.js';
import type { Journal } from './journal.js';
import { align, hunksOf, isHeader, isOpaque, keyOf, skeletonOf, splitLines } from './lines.js';
import { BRANCH } from './seen.js';
import type { LossRow, NewsRow, SeenRow, Tables } from './tables.js';
import type { Mark, Weave } from './weave.js';
import { weaveOf } from './work.js';

/** Changes beyond this many are told without their lines, for which a hook would have no room. */
const MOST_COMPARED = 20;

/** A line that came or went. `number` is its place in the version after, or where it was. */
export interface ChangedLine {
  sign: '+' | '-';
  number: number;
  text: string;
}

export type Range = [first: number, last: number];

export type News = { by: string; sure: boolean } & (
  | { kind: 'switched' | 'moved'; branch: string; commit: string }
  /** `lines` is unset where there is no copy or no text. `head` is the commit before the change. */
  | { kind: 'changed' | 'deleted'; path: string; lines: ChangedLine[] | undefined; head: string }
  | { kind: 'committed'; path: string; commits: string[] }
  | { kind: 'holds'; path: string; ranges: Range[] }
);

const lossesIn = (tables: Tables, reader: string, path: string): LossRow[] =>
  tables.all(
    "SELECT losses.* FROM removals JOIN losses ON number = loss WHERE path = $1 AND isOpen = 1 AND owner = $2 AND fate = 'lost'",
    path,
    reader,
  );

/** The news that can be told now, by file. What a running stash or commit hook has changed must wait, since that may put it back. */
function dueRows({ top, tables }: Journal, reader: string): [NewsRow, ...NewsRow[]][] {
  const rows = tables.all<NewsRow>('SELECT * FROM news WHERE reader = $1 ORDER BY key', reader);
  const hiding =
    rows.length > 0 ? callRows(tables).filter((call) => call.hides && !call.endedAt && !isAbandoned(call)) : [];
  const personCommits = once(() => isCommitRunning(top));
  const mayReturn = ({ kind, author, at }: NewsRow): boolean =>
    kind === 'changed' &&
    (author === HUMAN ? personCommits() : hiding.some(({ agent, startedAt }) => agent === author && startedAt <= at));
  return [...groupBy(rows, ({ path }) => path)].flatMap(([path, some]) =>
    some.some(mayReturn) || lossesIn(tables, reader, path).some(({ isSettled }) => !isSettled) ? [] : [some],
  );
}

const firstSights = (tables: Tables, reader: string): string[] =>
  tables.all<SeenRow>('SELECT path FROM seen WHERE reader = $1 AND isNew = 1', reader).map(({ path }) => path);

/** Undefined if there is nothing to take. `isOfAgent`: another agent has done some of it. */
export function dueNews(journal: Journal, reader: string): { isOfAgent: boolean } | undefined {
  const rows = dueRows(journal, reader).flat();
  if (rows.length === 0 && firstSights(journal.tables, reader).length === 0) return undefined;
  return { isOfAgent: rows.some(({ author }) => author !== HUMAN) };
}

export interface Taken {
  files: [NewsRow, ...NewsRow[]][];
  sights: string[];
}

/** In a transaction, so that of two hooks at once only one gets it. */
export function takeNews(journal: Journal, reader: string): Taken {
  const { tables } = journal;
  const taken = { files: dueRows(journal, reader), sights: firstSights(tables, reader) };
  for (const [{ path }] of taken.files) tables.run('DELETE FROM news WHERE reader = $1 AND path = $2', reader, path);
  tables.run('UPDATE seen SET isNew = 0 WHERE reader = $1 AND isNew = 1', reader);
  return taken;
}

function textOf(tables: Tables, digest: string): string[] | undefined {
  const bytes = digest === '' ? Buffer.alloc(0) : tables.blob(digest);
  return bytes && !bytes.includes(0) ? splitLines(bytes.toString('latin1')) : undefined;
}

const decoded = (line: string): string =>
  Buffer.from(keyOf(line), 'latin1')
    .toString()
    .replace(/^\ufeff/, '');

/** Unless the change `isExact`, what it has only reformatted is left out. */
function changedLines(before: string[], after: string[], isExact: boolean): ChangedLine[] {
  const places = isExact ? align(before, after) : align(before, after, skeletonOf);
  return hunksOf(places, before.length).flatMap(({ from, to, start, end }): ChangedLine[] => {
    const [gone, come] = [before.slice(from, to), after.slice(start, end)];
    if (!isExact && skeletonOf(gone.join('')) === skeletonOf(come.join(''))) return [];
    const listed = (sign: ChangedLine['sign'], lines: string[]): ChangedLine[] =>
      lines.map((line, at) => ({ sign, number: start + at + 1, text: decoded(line) }));
    return [...listed('-', gone), ...listed('+', come)];
  });
}

/** Each run of changes by one author, as one. Nothing if the file is as it was. */
function netChanges(rows: NewsRow[]): NewsRow[] {
  const runs: NewsRow[] = [];
  for (const row of rows[0]?.before === rows.at(-1)?.after ? [] : rows) {
    const last = runs.at(-1);
    if (last?.after === row.before && last.author === row.author && last.isExact === row.isExact)
      Object.assign(last, { after: row.after, sure: last.sure && row.sure });
    else runs.push({ ...row });
  }
  return runs.filter(({ before, after }) => before !== after);
}

const doerOf = (rows: [NewsRow, ...NewsRow[]]): Pick<News, 'by' | 'sure'> => ({
  by: rows[0].author,
  sure: rows.every(({ author, sure }) => sure && author === rows[0].author),
});

function branchNews(rows: [NewsRow, ...NewsRow[]]): News[] {
  const last = rows.at(-1) ?? rows[0];
  const [from, to] = [headOf(rows[0].before), headOf(last.after)];
  if (rows[0].before === last.after) return [];
  return [{ kind: from.branch === to.branch ? 'moved' : 'switched', ...doerOf([last, ...rows]), ...to }];
}

/** Where each other agent's work is in a file. Reformatting is none. */
export function peersWorkIn(weave: Weave, reader: string): { by: string; sure: boolean; ranges: Range[] }[] {
  const found: { mark: Mark; line: number | undefined }[] = [];
  const length = weave.filter(({ text, removedBy }) => !removedBy && !isHeader(text)).length;
  let line = 0;
  for (const { text, addedBy, removedBy } of weave) {
    if (!removedBy && !isHeader(text)) line++;
    const mark = removedBy ? !addedBy && removedBy : addedBy;
    const place = isHeader(text) || isOpaque(text) ? 0 : Math.min(removedBy ? line + 1 : line, length);
    if (mark && !mark.isLayout && mark.by !== reader && mark.by !== HUMAN)
      found.push({ mark, line: place || undefined });
  }
  return [...groupBy(found, ({ mark }) => mark.by)].map(([by, own]) => {
    const ranges: Range[] = [];
    for (const number of own.flatMap((one) => one.line ?? [])) {
      const last = ranges.at(-1);
      if (last && number <= last[1] + 1) last[1] = number;
      else ranges.push([number, number]);
    }
    return { by, sure: own.every(({ mark }) => mark.sure), ranges };
  });
}

/** The branch comes first, then changes, commits and first sights. */
export function newsOf(tables: Tables, reader: string, { files, sights }: Taken, keepsContent: boolean): News[] {
  let compared = 0;
  const changes = files.flatMap((rows): News[] => {
    const [{ path, at }] = rows;
    // The notice of a loss says all that there is to say of a file that was only reset.
    if (!weaveOf(tables, path) && lossesIn(tables, reader, path).some((loss) => loss.at >= at)) return [];
    return netChanges(rows.filter(({ kind }) => kind === 'changed')).flatMap((row): News[] => {
      const { head, isExact } = row;
      if (row.after === '') return [{ kind: 'deleted', ...doerOf([row]), path, head, lines: undefined }];
      const isCompared = keepsContent && compared++ < MOST_COMPARED;
      const [before, after] = isCompared ? [textOf(tables, row.before), textOf(tables, row.after)] : [];
      const lines = before && after && changedLines(before, after, isExact === 1);
      return lines?.length === 0 ? [] : [{ kind: 'changed', ...doerOf([row]), path, head, lines }];
    });
  });
  const committed = files.flat().filter(({ kind }) => kind === 'committed');
  return [
    ...files.flatMap((rows) => (rows[0].path === BRANCH ? branchNews(rows) : [])),
    ...changes,
    ...[...groupBy(committed, ({ author, path }) => `${author}\n${path}`).values()].map(
      (rows): News => ({
        kind: 'committed',
        ...doerOf(rows),
        path: rows[0].path,
        commits: rows.map(({ after }) => after),
      }),
    ),
    ...sights.flatMap((path) =>
      peersWorkIn(weaveOf(tables, path) ?? [], reader).map((work): News => ({ kind: 'holds', path, ...work })),
    ),
  ];
}
