// Whose work is in a checkout, as the last look found it.
import { attempt } from '../base/errors.js';
import { parseJson } from '../base/files.js';
import { forgetSeen, seeBranch } from './seen.js';
import type { FileRow, Tables } from './tables.js';
import { marksOf, packWeave, unpackWeave, type Weave, type Work, workIn } from './weave.js';

export type FileWork = Work & { path: string };

/** In all files, or in these. By path. */
export function allWork(tables: Tables, paths?: string[]): FileWork[] {
  const sql = 'SELECT path, work FROM files';
  const rows = paths
    ? paths.flatMap((path) => tables.all<FileRow>(`${sql} WHERE path = $1`, path))
    : tables.all<FileRow>(`${sql} ORDER BY path`);
  return rows.flatMap(({ path, work }) => {
    const parsed = parseJson(work);
    return Array.isArray(parsed) ? (parsed as Work[]).map((one) => ({ ...one, path })) : [];
  });
}

/** Undefined for a file that is clean. */
export function weaveOf(tables: Tables, path: string): Weave | undefined {
  const packed = tables.get<{ weave: string }>('SELECT weave FROM weaves WHERE path = $1', path)?.weave;
  return attempt(() => unpackWeave(packed ?? ''));
}

export function changeWeave(tables: Tables, path: string, change: (weave: Weave) => Weave): void {
  const before = weaveOf(tables, path);
  if (!before) return;
  const weave = change(before);
  tables.put('weaves', { path, weave: packWeave(weave) });
  tables.run('UPDATE files SET work = $2 WHERE path = $1', path, JSON.stringify(workIn(weave)));
}

/** The files that an author has changed since a time, whether or not they are committed by now. */
export function filesChangedSince(tables: Tables, author: string, time: number): string[] {
  const sql = 'SELECT DISTINCT path FROM copies WHERE author = $1 AND at >= $2 ORDER BY path';
  return tables.all<FileRow>(sql, author, time).map(({ path }) => path);
}

/** Says which session has a name now. If it had another, that one's work becomes probable, and its files are returned. */
export function enterSession(tables: Tables, agent: string, session: number): string[] {
  const earlier = tables.fact(`session of ${agent}`);
  tables.setFact(`session of ${agent}`, session);
  if (Number(earlier) !== session) forgetSeen(tables, agent);
  if (earlier === undefined || Number(earlier) === session) return [];
  tables.run('UPDATE losses SET ownerTold = 1 WHERE owner = $1', agent);
  tables.run('UPDATE losses SET removerTold = 1 WHERE remover = $1', agent);
  const paths = [...new Set(allWork(tables).flatMap(({ by, path }) => (by === agent ? path : [])))];
  for (const path of paths)
    changeWeave(tables, path, (weave) => {
      for (const mark of marksOf(weave))
        if (mark.by === agent) Object.assign(mark, { sure: false, subagent: undefined });
      return weave;
    });
  return paths;
}

/** When an agent's last few turns began or ended. */
export const turnsOf = (tables: Tables, agent: string): number[] =>
  (tables.fact(`turns of ${agent}`)?.split(' ') ?? []).map(Number);

export function markTurn(tables: Tables, agent: string): void {
  tables.setFact(`turns of ${agent}`, [...turnsOf(tables, agent), Date.now()].slice(-100).join(' '));
  seeBranch(tables, agent);
}

/** When the last turn began in which an agent changed a file. */
export function lastTurnOf(tables: Tables, agent: string): number {
  const changed =
    tables.get<{ at: number | null }>('SELECT MAX(at) AS at FROM copies WHERE author = $1', agent)?.at ?? 0;
  return turnsOf(tables, agent).findLast((time) => time <= changed) ?? 0;
}
