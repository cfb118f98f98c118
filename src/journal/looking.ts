// A look: ask git what is uncommitted, and record each file that has changed since the last look.
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { steadyNow } from '../base/clock.js';
import { statOf } from '../base/files.js';
import { HUMAN } from '../base/person.js';
import { figure, quote } from '../base/text.js';
import { type Dirty, readDirty } from '../git/dirty.js';
import { needingFilters } from '../git/filters.js';
import { type Call, isBrief, mentions } from './attribution.js';
import { callOf, callRows, endCalls, isAbandoned } from './calls.js';
import { headAt, headBefore, noteHeadChange, readHeadChange } from './head-news.js';
import type { Journal } from './journal.js';
import { isRemoved } from './journal.js';
import { settleLosses } from './losses.js';
import { moverOf, recordMove } from './moves.js';
import { type Company, Recording, type Sight, UNKNOWN_COMPANY } from './recording.js';
import type { FileRow, Tables } from './tables.js';
import { linesOf, MOST_BYTES, stampOf, versionsOf } from './versions.js';

const MOST_FILES = 5000;
const LEAST_MS = 300;
/** A file's time may lag behind the clock by this much. */
const TIME_LAG_MS = 20;

export interface Look {
  /** Only these files. */
  paths?: string[] | undefined;
  keepsContent: boolean;
  /** Asked only when a change may be the person's. Undefined if it cannot say in time. */
  company(): Promise<Company | undefined>;
  /** On the clock of `steadyNow`. What is not recorded by then is left to the next look. */
  deadline: number;
}

export interface Looked {
  /** Uncommitted files whose present state is not in the journal. */
  unrecorded: string[];
  /** For the person. */
  troubles: string[];
}

type Known = Pick<FileRow, 'path' | 'stamp' | 'head' | 'lookedAt'>;

function knownFiles(tables: Tables, paths: string[] | undefined): Map<string, Known> {
  const sql = 'SELECT path, stamp, head, lookedAt FROM files';
  const rows = paths
    ? paths.flatMap((path) => tables.all<Known>(`${sql} WHERE path = $1`, path))
    : tables.all<Known>(sql);
  return new Map(rows.map((row) => [row.path, row]));
}

const names = (calls: Call[], path: string): boolean =>
  calls.some((call) => call.writes.has(path) || (call.mentions.size > 0 && mentions(call, path)));

/** By path, what HEAD has. Undefined for a file that git now finds clean. */
function candidatesOf(
  dirty: Dirty,
  known: Map<string, Known>,
  calls: Call[],
  paths: string[] | undefined,
): { heads: Map<string, string | undefined>; passedOver: string[] } {
  const isCrowded = dirty.files.size + dirty.untracked.size > MOST_FILES;
  const heads = new Map<string, string | undefined>([
    ...[...known.keys()].map((path) => [path, undefined] as const),
    ...dirty.files,
  ]);
  const passedOver: string[] = [];
  for (const path of dirty.untracked) {
    if (!isCrowded || known.has(path) || paths || names(calls, path)) heads.set(path, '');
    else passedOver.push(path);
  }
  const wanted = new Set(paths);
  return { heads: paths ? new Map([...heads].filter(([path]) => wanted.has(path))) : heads, passedOver };
}

export async function look(journal: Journal, { paths, keepsContent, company, ...time }: Look): Promise<Looked> {
  let { deadline } = time;
  const { top, tables } = journal;
  const abandoned = callRows(tables).filter(isAbandoned);
  if (abandoned.length > 0) await journal.write(() => endCalls(tables, abandoned, false), deadline);
  const startedAt = performance.timeOrigin + performance.now();
  const [wallTime, rows] = [Date.now(), callRows(tables)];
  const isGone = isRemoved(top);
  const asked = isGone ? undefined : await readDirty(top, paths);
  const known = knownFiles(tables, paths);
  // In a worktree that has been removed, every file is deleted.
  const dirty = asked ?? {
    commit: '',
    files: new Map([...known.values()].map(({ path, head }) => [path, head])),
    untracked: new Set<string>(),
  };
  const calls = rows.filter(({ kind }) => kind !== 'subagent').map(callOf);
  const { heads, passedOver } = candidatesOf(dirty, known, calls, paths);

  const unreadable = [...heads.keys()].filter((path) => path.includes('\uFFFD') && !statOf(join(top, path)));
  const differing = [...heads].filter(([path, head]) => {
    const row = known.get(path);
    return !unreadable.includes(path) && (!row || row.head !== head || row.stamp !== stampOf(statOf(join(top, path))));
  });
  // These are left to the next look that may run their filters.
  const filtered = await needingFilters(top, isGone ? [] : differing.map(([path]) => path));
  const changed = differing.filter(([path]) => !filtered.has(path));
  const moved = changed.flatMap(([path, head]) =>
    head === undefined || head === known.get(path)?.head ? [] : [[path, head] as [string, string]],
  );
  const isExplained = ([path]: [string, unknown]): boolean =>
    calls.some((call) => isBrief(call) && (call.kind === 'command' || call.writes.has(path)));
  const headNow = headAt(top, dirty.commit);
  const headWas = paths || isGone ? undefined : headBefore(tables, headNow);
  const mover = headWas && moverOf(tables, UNKNOWN_COMPANY).author;
  const [newHeads, bystanders, headChange] = await Promise.all([
    versionsOf(top, new Map(moved), MOST_BYTES),
    // Nobody sees who removes a worktree.
    isGone || (changed.every(isExplained) && mover !== HUMAN) ? undefined : company(),
    headWas && mover ? readHeadChange(tables, top, headWas, headNow, mover).catch(() => undefined) : undefined,
  ]);

  const isSeenBy = (call: Call): boolean =>
    !paths || (call.kind === 'edit' && [...call.writes].every((path) => paths.includes(path)));
  const over = rows.filter((row) => row.endedAt !== null && (row.kind === 'subagent' || isSeenBy(callOf(row))));
  const left = [...filtered];
  // However slow git was, each look gets some way.
  deadline = Math.max(deadline, steadyNow() + LEAST_MS);
  const troubles = await journal.write(() => {
    // A look that began later has seen more, and this one's word on HEAD may be out of date.
    const isNewer = (time: number): boolean => time > startedAt && time < Date.now() + 1000;
    const recording = new Recording(tables, {
      commit: dirty.commit,
      keepsContent,
      company: bystanders ?? UNKNOWN_COMPANY,
      lookedAt: startedAt,
    });
    const now = knownFiles(tables, changed.length < 50 ? changed.map(([path]) => path) : undefined);
    const isSuperseded = isNewer(tables.lookedAt);
    // Another look may have recorded this move, and one that runs out of time leaves it to the next.
    const move = JSON.stringify([headWas, headNow, tables.fact('lookedAt')]);
    if (
      headChange &&
      !isSuperseded &&
      isDeepStrictEqual(headBefore(tables, headNow), headWas) &&
      tables.fact('told') !== move
    ) {
      const isDirty = (path: string): boolean => heads.get(path) !== undefined;
      noteHeadChange(tables, top, headChange, moverOf(tables, bystanders ?? UNKNOWN_COMPANY), {
        isDirty,
        keepsContent,
      });
      tables.setFact('told', move);
    }
    for (const [path, head] of isSuperseded ? [] : changed) {
      const [row, file] = [now.get(path), join(top, path)];
      const stats = statOf(file);
      const lines = newHeads.has(path) ? linesOf(newHeads.get(path), keepsContent) : undefined;
      if (row ? isNewer(row.lookedAt) : head === undefined) continue;
      const isStale = head === undefined ? (stats?.ctimeMs ?? 0) > wallTime + 1 : !lines && row?.head !== head;
      const sight: Sight = { path, file, stats, head, headLines: lines };
      if (isStale || steadyNow() > deadline || !recording.add(sight)) left.push(path);
    }
    const found = recording.finish();
    if (left.length > 0 && steadyNow() > deadline) return found;
    if (!paths && !isSuperseded) recordMove(tables, dirty.commit, startedAt);
    for (const { key } of filtered.size > 0 ? [] : over) tables.run('DELETE FROM calls WHERE key = $1', key);
    if (!paths && !isSuperseded) {
      tables.setFact('lookedAt', startedAt);
      tables.setFact('commit', dirty.commit);
      tables.setFact('branch', headNow.branch);
      tables.setFact('cleanUntil', left.length + passedOver.length > 0 ? 0 : wallTime - TIME_LAG_MS);
    }
    return found;
  }, deadline);
  const isLate = left.length > 0 && steadyNow() > deadline;
  if (!isLate) await settleLosses(journal, keepsContent);
  return {
    unrecorded: [...left, ...passedOver],
    troubles: [
      ...troubles,
      ...(isLate ? ['there was no time to record every changed file, so some have no copy until a later hook'] : []),
      ...(passedOver.length > 0
        ? [
            `there are over ${figure(MOST_FILES)} uncommitted files, so of the untracked ones only those that calls name are recorded. Add the others to .gitignore`,
          ]
        : []),
      ...unreadable.slice(0, 1).map((path) => `the name of ${quote(path)} is not UTF-8, so that file is not recorded`),
    ],
  };
}

const hasChanged = (top: string, { path, stamp }: Known): boolean => stamp !== stampOf(statOf(join(top, path)));

/** Whether any of these files, or of an author's, is no longer as the journal has it. This starts no git. */
export function isBehind({ top, tables }: Journal, which: { author: string } | { paths: string[] }): boolean {
  if ('author' in which)
    return tables
      .all<Known>('SELECT path, stamp FROM files WHERE instr(work, $1)', `"by":${JSON.stringify(which.author)}`)
      .some((row) => hasChanged(top, row));
  const known = knownFiles(tables, which.paths);
  // A file that the last whole look did not list, and that is older than that look, is clean. One that is gone has its folder's time.
  const cleanUntil = Number(tables.fact('cleanUntil') ?? 0);
  const timeOf = (file: string): number => (statOf(file) ?? statOf(dirname(file)))?.ctimeMs ?? 0;
  return which.paths.some((path) => {
    const row = known.get(path);
    return row ? hasChanged(top, row) : timeOf(join(top, path)) >= cleanUntil;
  });
}
