// The calls that are running in a checkout, from the hook before each to the hook after it.
import { HOUR } from '../base/clock.js';
import { isRecord, parseJson } from '../base/files.js';
import { isRunning, type ProcessRef } from '../base/processes.js';
import type { Call } from './attribution.js';
import type { CallRow, Tables } from './tables.js';

export interface Caller {
  agent: string;
  subagent: string | undefined;
  process: ProcessRef | null;
}

export interface NewCall {
  id: string;
  kind: CallRow['kind'];
  writes?: string[];
  moves?: string[];
  mentions?: string[];
  words?: number[] | undefined;
  hides?: boolean;
  givesUp?: boolean;
}

/** How the id of a call starts that our own `commit` or `undo` records for itself. */
export const OWN_CALL = 'own ';

/** For a call whose client's process cannot be checked, and for a background job, whose end no hook reports. */
const LONGEST_MS = HOUR;

export function beginCall(
  tables: Tables,
  { agent, subagent = '', process }: Caller,
  { id, kind, hides, ...names }: NewCall,
): void {
  const row = { agent, subagent, process, startedAt: Date.now() };
  tables.put('calls', { ...row, id, kind, hides: Number(hides === true), names: JSON.stringify(names) });
  if (!subagent) return;
  tables.run("DELETE FROM calls WHERE kind = 'subagent' AND agent = $1 AND subagent = $2", agent, subagent);
  tables.put('calls', { ...row, id: '', kind: 'subagent', hides: 0, names: '{}' });
}

export const callRows = (tables: Tables): CallRow[] => tables.all('SELECT * FROM calls ORDER BY key');

export function callOf(row: CallRow): Call {
  const parsed = parseJson(row.names);
  const { writes, moves, mentions, words, spent, givesUp } = (isRecord(parsed) ? parsed : {}) as Partial<
    NewCall & { spent: string[] }
  >;
  const { key, agent, subagent, kind, startedAt, endedAt, hasRun, hides } = row;
  return {
    key,
    by: agent,
    subagent: subagent || undefined,
    kind: kind === 'subagent' ? 'background' : kind,
    startedAt,
    endedAt,
    hasRun: hasRun === 1,
    hides: hides === 1,
    givesUp: givesUp === true,
    writes: new Set(writes),
    moves: new Set(moves),
    mentions: new Set(mentions),
    spent: new Set(spent),
    words: words && new Set(words),
  };
}

export function setSpent(tables: Tables, { key, spent }: Call, paths: string[]): void {
  tables.run(
    'UPDATE calls SET names = json_set(names, $2, json($3)) WHERE key = $1 AND json_valid(names)',
    key,
    '$.spent',
    JSON.stringify([...spent, ...paths]),
  );
}

/** An ended call stays until a look has seen all that it may have changed. */
export function endCalls(tables: Tables, rows: CallRow[], hasRun: boolean): void {
  for (const { key } of rows)
    tables.run(
      'UPDATE calls SET endedAt = $2, hasRun = $3 WHERE key = $1 AND endedAt IS NULL',
      key,
      Date.now(),
      Number(hasRun),
    );
}

/** Its client has died, so no hook will end it. */
export function isAbandoned({ process, kind, startedAt, endedAt }: CallRow): boolean {
  if (endedAt !== null) return false;
  const runs = process === null ? undefined : isRunning(process);
  return (
    runs === false ||
    ((runs === undefined || kind === 'background' || kind === 'subagent') && Date.now() - startedAt > LONGEST_MS)
  );
}

export function runningSubagents(rows: CallRow[], agent: string): string[] {
  return rows
    .filter((row) => row.kind === 'subagent' && row.agent === agent && row.endedAt === null && !isAbandoned(row))
    .map(({ subagent }) => subagent);
}
