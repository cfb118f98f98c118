// Each time that a look found HEAD at another commit, and the commands that may have moved it.
import { parseJson } from '../base/files.js';
import { isBrief } from './attribution.js';
import { callOf, callRows } from './calls.js';
import { wordsOf } from './lines.js';
import type { Tables } from './tables.js';

interface Mover {
  by: string;
  startedAt: number;
  /** Its text has the word `git`. */
  namesGit: boolean;
}

export interface Move {
  head: string;
  /** The times of the look before, and of this one. */
  since: number;
  at: number;
  /** The likeliest first. */
  movers: Mover[];
}

/** Before the look deletes the calls that are over. */
export function recordMove(tables: Tables, head: string): void {
  if ((tables.fact('commit') ?? head) === head) return;
  const movers = callRows(tables)
    .filter(({ kind }) => kind === 'command')
    .map(callOf)
    .map((call) => ({ ...call, namesGit: [...wordsOf('git')].some((word) => call.words?.has(word)) }))
    .sort((a, b) => Number(b.namesGit) - Number(a.namesGit) || Number(isBrief(b)) - Number(isBrief(a)) || b.key - a.key)
    .map(({ by, startedAt, namesGit }): Mover => ({ by, startedAt, namesGit }));
  const since = Math.floor(Number(tables.fact('lookedAt') ?? 0));
  tables.put('moves', { head, since, at: Date.now(), movers: JSON.stringify(movers) });
}

/** Oldest first. */
export function movesSince(tables: Tables, time: number): Move[] {
  const sql = 'SELECT head, since, at, movers FROM moves WHERE at >= $1 ORDER BY key';
  return tables.all<Omit<Move, 'movers'> & { movers: string }>(sql, time).map((row) => {
    const movers = parseJson(row.movers);
    return { ...row, movers: Array.isArray(movers) ? movers : [] };
  });
}
