// Work that has left the checkout: when it counts as lost, and who has yet to hear of it.
import { join } from 'node:path';
import { MINUTE } from '../base/clock.js';
import { attempt } from '../base/errors.js';
import { parseJson } from '../base/files.js';
import { HUMAN } from '../base/person.js';
import { isCommitRunning } from '../git/commit-process.js';
import { type Committed, committedSince } from '../git/dirty.js';
import { callRows } from './calls.js';
import type { Journal } from './journal.js';
import { isOpaque, isTrivial, resembles, sameLines, skeletonOf } from './lines.js';
import { mergePatch } from './merging.js';
import type { Patch, Piece } from './step.js';
import type { LossRow, RemovalRow, Tables } from './tables.js';
import { linesOf, readVersion } from './versions.js';
import { textsOf, withoutTakenBack } from './weave.js';
import { changeWeave } from './work.js';

/** A command may put back what it has taken. One that neither commits nor stashes is given this long. */
const HELD_MS = 2 * MINUTE;

export interface Loss extends LossRow {
  /** The files in which the work is not back. */
  paths: string[];
  /** Whether any of it can be put back. */
  hasCopy: boolean;
}

/** Nothing for a damaged row. */
export function piecesOf({ pieces }: RemovalRow): Piece[] {
  const parsed = parseJson(pieces);
  return Array.isArray(parsed) ? (parsed as Piece[]) : [];
}

export function patchOf({ patch }: RemovalRow): Patch | undefined {
  const parsed = parseJson(patch ?? undefined) as Patch | undefined;
  return Array.isArray(parsed?.with) && Array.isArray(parsed.without) ? parsed : undefined;
}

export function isBack(removal: RemovalRow, lines: string[]): boolean {
  const patch = patchOf(removal);
  const merged = patch && mergePatch(patch, lines);
  return merged !== undefined && sameLines(merged, lines);
}

export const removalsOf = (tables: Tables, loss: number): RemovalRow[] =>
  tables.all('SELECT * FROM removals WHERE loss = $1 AND isOpen = 1 ORDER BY key DESC', loss);

/** Takes the removed lines out of the weave, so that their author's commit does not bring them back. */
function leaveOut(tables: Tables, removal: RemovalRow): void {
  const owners = piecesOf(removal).map(({ mark }) => mark.by);
  changeWeave(tables, removal.path, (weave) => withoutTakenBack(weave, (author) => owners.includes(author)));
}

export function closeRemoval(tables: Tables, removal: RemovalRow): void {
  tables.run('UPDATE removals SET isOpen = 0 WHERE key = $1', removal.key);
  leaveOut(tables, removal);
}

/** Work that another agent had taken back is no loss once its author has committed it. */
export function closeCommitted(tables: Tables, path: string, committed: Piece[]): void {
  const [added, removed] = [committed.flatMap((one) => one.added), committed.flatMap((one) => one.removed)];
  if (!added.some(({ removedBy }) => removedBy?.took) && !removed.some(({ returned }) => returned)) return;
  const [brought, taken] = [new Set(textsOf(added)), new Set(textsOf(removed))];
  const isThere = (piece: Piece): boolean =>
    piece.added.every(({ text }) => brought.has(text)) && piece.removed.every(({ text }) => taken.has(text));
  const sql = "SELECT removals.* FROM removals JOIN losses ON number = loss WHERE path = $1 AND fate = 'lost'";
  for (const removal of tables.all<RemovalRow>(sql, path))
    if (piecesOf(removal).every(isThere)) tables.run('UPDATE removals SET isOpen = 0 WHERE key = $1', removal.key);
}

/** Whether the commits have this piece: as it was, edited, reformatted or in another file. */
function isInCommit(
  { added, removed }: Piece,
  path: string,
  commits: Map<string, Committed>,
  everywhere: string,
): boolean {
  const here = commits.get(path);
  const telling = (lines: Piece['added']): string[] => textsOf(lines).filter((text) => !isTrivial(text));
  const lines = telling(added);
  if (lines.length === 0) return here !== undefined && resembles(telling(removed), here.removed);
  if (here && (lines.some(isOpaque) || resembles(lines, here.added))) return true;
  return 2 * lines.filter((line) => everywhere.includes(skeletonOf(line))).length > lines.length;
}

/** The unsettled losses whose work no running call may still put back. */
export function lossesToSettle({ top, tables }: Journal): LossRow[] {
  const unsettled = tables.all<LossRow>('SELECT * FROM losses WHERE isSettled = 0');
  const calls = unsettled.length > 0 ? callRows(tables) : [];
  return unsettled.filter(({ heldBy, at, remover }) => {
    const call = calls.find(({ key }) => key === heldBy);
    return call ? !call.hides && Date.now() - at > HELD_MS : remover !== HUMAN || !isCommitRunning(top);
  });
}

/** Work that is back, or that a commit has, is no loss after all. */
export async function settleLosses(journal: Journal, keepsContent: boolean): Promise<void> {
  const { top, tables } = journal;
  for (const { number, since, head } of lossesToSettle(journal)) {
    const removals = removalsOf(tables, number);
    const commits = removals.length > 0 ? await committedSince(top, since, head) : new Map<string, Committed>();
    const everywhere = skeletonOf([...commits.values()].flatMap(({ added }) => added).join(''));
    const committed = new Set(
      removals.filter((one) => piecesOf(one).every((piece) => isInCommit(piece, one.path, commits, everywhere))),
    );
    // A look that has yet to come will find it back, and give its lines to their authors.
    const isReturning = removals.some((one) => {
      const version = attempt(() => readVersion(join(top, one.path)));
      return (
        !committed.has(one) &&
        (version?.digest ?? '') !== one.exactFrom &&
        isBack(one, linesOf(version, keepsContent)) &&
        version?.digest !== tables.get<{ digest: string }>('SELECT digest FROM files WHERE path = $1', one.path)?.digest
      );
    });
    if (isReturning) continue;
    await journal.write(() => {
      for (const { key } of committed) tables.run('UPDATE removals SET isOpen = 0 WHERE key = $1', key);
      tables.run('UPDATE losses SET isSettled = 1 WHERE number = $1', number);
    });
  }
}

function withFiles(tables: Tables, rows: LossRow[]): Loss[] {
  const sql = `SELECT path, before = '' OR before IN (SELECT digest FROM blobs) AS hasCopy FROM removals WHERE loss = $1 AND isOpen = 1 ORDER BY path`;
  return rows.map((row) => {
    const files = tables.all<{ path: string; hasCopy: number }>(sql, row.number);
    return {
      ...row,
      paths: [...new Set(files.map(({ path }) => path))],
      hasCopy: files.some(({ hasCopy }) => hasCopy),
    };
  });
}

export function findLoss(tables: Tables, number: number): Loss | undefined {
  return withFiles(tables, tables.all("SELECT * FROM losses WHERE number = $1 AND fate <> 'committed'", number))[0];
}

/** Oldest first. By default those that need the person. */
export function openLosses(tables: Tables, fates: LossRow['fate'][] = ['lost']): Loss[] {
  const sql = `SELECT * FROM losses WHERE isSettled = 1 AND instr($1, fate) AND EXISTS (SELECT 1 FROM removals WHERE loss = number AND isOpen = 1)`;
  return withFiles(tables, tables.all(sql, fates.join()));
}

/** The losses that an agent has suffered or caused, and not been told of. One with no `paths` is over. */
export function lossesToTell(tables: Tables, agent: string): Loss[] {
  const sql = `SELECT * FROM losses WHERE (isSettled = 0 OR ownerTold = 0 OR removerTold = 0) AND isSettled = 1
    AND ((owner = $1 AND ownerTold = 0) OR (remover = $1 AND removerTold = 0))`;
  return withFiles(tables, tables.all(sql, agent));
}

/** Returns the losses whose mark it has changed, so that of two hooks at once only one tells. */
export function setTold(tables: Tables, losses: Loss[], agent: string, told: boolean): Loss[] {
  return losses.filter(({ number, owner }) => {
    const column = owner === agent ? 'ownerTold' : 'removerTold';
    return tables.get(
      `UPDATE losses SET ${column} = $2 WHERE number = $1 AND ${column} <> $2 RETURNING 1`,
      number,
      Number(told),
    );
  });
}

export function dismissLoss(tables: Tables, number: number): void {
  for (const removal of removalsOf(tables, number)) leaveOut(tables, removal);
  tables.run(
    "UPDATE losses SET fate = 'dismissed', isSettled = 1, ownerTold = 1, removerTold = 1 WHERE number = $1",
    number,
  );
}
