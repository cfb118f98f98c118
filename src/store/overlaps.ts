// The overlaps that the last look at git found, and that both agents have been told of.
import { insert } from './sql.js';
import type { Tx } from './store.js';

export interface Overlap {
  /** The lower of the two agents' keys. */
  one: number;
  other: number;
  path: string;
  conflict: 0 | 1;
  /** 1 once they have been told of a conflict, even if it has gone again. */
  toldConflict: 0 | 1;
}

export function overlapsIn(tx: Tx, room: number): Promise<Overlap[]> {
  const sql =
    'SELECT one, other, path, conflict, told_conflict AS "toldConflict" FROM overlaps_found WHERE room = $1 ORDER BY conflict DESC, path';
  return tx.all(sql, room);
}

export async function replaceOverlaps(tx: Tx, room: number, among: number[], overlaps: Overlap[]): Promise<void> {
  for (const agent of among) await deleteOverlapsOf(tx, room, agent);
  for (const overlap of overlaps) await insert(tx, 'overlaps_found', { room, ...overlap });
}

export function deleteOverlapsOf(tx: Tx, room: number, agent: number): Promise<void> {
  return tx.run('DELETE FROM overlaps_found WHERE room = $1 AND (one = $2 OR other = $2)', room, agent);
}

export async function roomsWithConflicts(tx: Tx): Promise<number[]> {
  return (await tx.all<{ room: number }>('SELECT DISTINCT room FROM overlaps_found WHERE conflict = 1')).map(
    ({ room }) => room,
  );
}
