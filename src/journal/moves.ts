// Each time that a look found HEAD at another commit, and the commands that may have moved it.
import { parseJson } from '../base/files.js';
import { HUMAN } from '../base/person.js';
import { type Bystanders, isBrief, LONG_MS } from './attribution.js';
import { callOf, callRows, OWN_CALL } from './calls.js';
import { wordsOf } from './lines.js';
import type { Doer } from './seen.js';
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

/** The likeliest first. */
const commandsIn = (tables: Tables) =>
  callRows(tables)
    .filter(({ kind }) => kind === 'command')
    .map((row) => ({ ...callOf(row), id: row.id }))
    .map((call) => ({ ...call, namesGit: [...wordsOf('git')].some((word) => call.words?.has(word)) }))
    .sort(
      (a, b) => Number(b.namesGit) - Number(a.namesGit) || Number(isBrief(b)) - Number(isBrief(a)) || b.key - a.key,
    );

/** Who has moved HEAD since the last look. It is sure if just one author's command was about git, and has run. */
export function moverOf(tables: Tables, { hasUnhooked }: Bystanders): Doer {
  const commands = commandsIn(tables);
  // Of the calls that our `commit` records, the first is the maker's.
  const ours = commands.filter(({ id }) => id.startsWith(OWN_CALL)).sort((a, b) => a.key - b.key);
  const aboutGit = [...ours.slice(0, 1), ...commands.filter(({ namesGit }) => namesGit)];
  const [first] = aboutGit;
  if (first) {
    const hasRun = ours.length > 0 || isBrief(first) || (first.hasRun && first.hides);
    return { author: first.by, sure: hasRun && aboutGit.every(({ by }) => by === first.by) ? 1 : 0 };
  }
  const brief = commands.find(({ startedAt, endedAt }) => (endedAt ?? Date.now()) - startedAt <= LONG_MS);
  const isQuiet = !hasUnhooked && callRows(tables).every(({ kind }) => kind !== 'command' && kind !== 'background');
  return { author: brief?.by ?? HUMAN, sure: isQuiet ? 1 : 0 };
}

/** Call it before the look that began at `lookedAt` deletes the calls that are over. */
export function recordMove(tables: Tables, head: string, lookedAt: number): void {
  const earlier = tables.fact('commit');
  if (earlier === head) return;
  const movers = commandsIn(tables).map(({ by, startedAt, namesGit }): Mover => ({ by, startedAt, namesGit }));
  // Git's times are whole seconds. Without a row of its own, the commit that the first look finds could pass for part of the next move.
  const since = Math.floor(earlier === undefined ? lookedAt : tables.lookedAt);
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
