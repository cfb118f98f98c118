// The files that each agent has seen, and what others have done to them since. `news.ts` reads this.
import { join } from 'node:path';
import { HOUR } from '../base/clock.js';
import { attempt } from '../base/errors.js';
import { statOf } from '../base/files.js';
import { digestIn, isOpaque, skeletonOf } from './lines.js';
import type { NewsRow, SeenRow, Tables } from './tables.js';
import { digestOf, readVersion, stampOf, type Version } from './versions.js';

/** In place of a path. Every agent in the checkout has seen its branch. */
export const BRANCH = '';
const MOST_SEEN = 500;

export type Doer = Pick<NewsRow, 'author' | 'sure'>;

/** The same for two versions that differ only in formatting. It stands in for the content where none may be kept. */
export const shapeOf = (version: Version | undefined): string =>
  version?.bytes ? digestOf(Buffer.from(skeletonOf(version.bytes.toString('latin1')), 'latin1')) : '';

export type Glimpse = Pick<SeenRow, 'path' | 'stamp' | 'shape'>;

export function glimpse(top: string, path: string, keepsContent: boolean): Glimpse {
  const [file, stats] = [join(top, path), statOf(join(top, path))];
  return { path, stamp: stampOf(stats), shape: keepsContent ? '' : shapeOf(attempt(() => readVersion(file, stats))) };
}

/** The paths that the agent has not seen in the last hour. The others need no write. */
export function unseenAmong(tables: Tables, reader: string, paths: string[]): string[] {
  const sql = 'SELECT 1 FROM seen WHERE path = $1 AND reader = $2 AND at > $3';
  return paths.slice(0, MOST_SEEN).filter((path) => !tables.get(sql, path, reader, Date.now() - HOUR));
}

/** A file that was seen before keeps its stamp: reading one part of it need not show what has changed in another. */
export function see(tables: Tables, reader: string, files: Glimpse[]): void {
  const insert = `INSERT INTO seen (path, reader, at, stamp, shape, isNew)
    VALUES ($1, $2, $3, $4, $5, EXISTS (SELECT 1 FROM files, json_each(work) AS one WHERE files.path = $1 AND json_valid(work) AND one.value ->> 'by' <> $2))
    ON CONFLICT DO UPDATE SET at = $3`;
  for (const { path, stamp, shape } of files.slice(0, MOST_SEEN))
    tables.run(insert, path, reader, Date.now(), stamp, shape);
  const oldest = `SELECT path FROM seen WHERE reader = $1 AND path <> '' ORDER BY at DESC LIMIT -1 OFFSET ${MOST_SEEN}`;
  tables.run(`DELETE FROM seen WHERE reader = $1 AND path IN (${oldest})`, reader);
}

export const seeBranch = (tables: Tables, reader: string): void =>
  see(tables, reader, [{ path: BRANCH, stamp: '', shape: '' }]);

/** For a conversation that begins anew. */
export function forgetSeen(tables: Tables, reader: string): void {
  for (const table of ['seen', 'news']) tables.run(`DELETE FROM ${table} WHERE reader = $1`, reader);
  seeBranch(tables, reader);
}

export const readersOf = (tables: Tables, path: string): SeenRow[] =>
  tables.all('SELECT * FROM seen WHERE path = $1', path);

/** The files that are not as the agent or the journal last had them. */
export function staleFiles(tables: Tables, top: string, reader: string): SeenRow[] {
  return tables
    .all<SeenRow>("SELECT * FROM seen WHERE reader = $1 AND path <> '' AND isIgnored = 0", reader)
    .filter(({ path, stamp }) => stamp !== stampOf(statOf(join(top, path))));
}

/** For a file of which the journal knows all that there is to know. A look that has come between has the last word. */
export function settle(tables: Tables, row: SeenRow, { stamp, shape }: Glimpse, isIgnored: boolean): void {
  const sql = 'UPDATE seen SET stamp = $4, shape = $5, isIgnored = $6 WHERE path = $1 AND reader = $2 AND stamp = $3';
  tables.run(sql, row.path, row.reader, row.stamp, stamp, shape, Number(isIgnored));
}

/** Call it before the look records its commit. */
export function addNews(
  tables: Tables,
  readers: SeenRow[],
  news: Doer & Pick<NewsRow, 'kind' | 'at'> & Partial<NewsRow>,
): void {
  const usual = { before: '', after: '', isExact: 0, head: tables.fact('commit') ?? '' };
  // The person may have switched the branch during an agent's command, and that agent must not work on unawares.
  const isForAll = news.kind === 'moved' && !news.sure;
  for (const { reader, path } of readers)
    if (isForAll || reader !== news.author) tables.put('news', { ...usual, ...news, reader, path });
}

const contentOf = (lines: string[]): string => lines.slice(1).join('');

export const isReformatted = (before: string[], after: string[]): boolean =>
  before.length > 0 && after.length > 0 && skeletonOf(contentOf(before)) === skeletonOf(contentOf(after));

/** Gives the version's digest. */
function keep(tables: Tables, lines: string[], keepsContent: boolean): string {
  const opaque = lines.find(isOpaque);
  if (opaque || lines.length === 0) return digestIn(opaque ?? '');
  const bytes = Buffer.from(contentOf(lines), 'latin1');
  const digest = digestOf(bytes);
  if (keepsContent) tables.addBlob(digest, bytes);
  return digest;
}

export interface FileChange extends Doer {
  at: number;
  before: string[];
  after: string[];
  /** Its call named the file as something to write, so nothing in it counts as reformatting. */
  isExact: boolean;
  /** Of the file as it is on disk now, and of the version after. */
  stamp: string;
  shape: string;
}

export function noteChange(tables: Tables, readers: SeenRow[], change: FileChange, keepsContent: boolean): void {
  const { author, sure, at, before, after, isExact, stamp, shape } = change;
  const others = readers.filter(({ reader }) => reader !== author);
  if (others.length === 0 || (before.length === after.length && contentOf(before) === contentOf(after))) return;
  if (!isExact && isReformatted(before, after)) return;
  const real = others.filter((row) => isExact || shape === '' || row.shape !== shape);
  // Whoever first saw the file as it is now has missed nothing, but has yet to hear whose lines those are.
  for (const { path, reader } of real.filter((row) => row.stamp === stamp))
    tables.run('UPDATE seen SET isNew = 1 WHERE path = $1 AND reader = $2', path, reader);
  const behind = real.filter((row) => row.stamp !== stamp);
  if (behind.length === 0) return;
  const versions = { before: keep(tables, before, keepsContent), after: keep(tables, after, keepsContent) };
  addNews(tables, behind, { kind: 'changed', author, sure, at, isExact: isExact ? 1 : 0, ...versions });
}

export function setSeenAs(tables: Tables, { path, stamp, shape }: Glimpse): void {
  tables.run('UPDATE seen SET stamp = $2, shape = $3, isIgnored = 0 WHERE path = $1', path, stamp, shape);
}
