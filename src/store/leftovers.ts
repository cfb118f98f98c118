// The uncommitted work of sessions that have ended.
import type { Ending } from './agents.js';
import { columns, insert } from './sql.js';
import type { Tx } from './store.js';

export interface Leftover {
  key: number;
  room: number;
  name: string;
  sessionId: string | null;
  /** The machine, and the top of the worktree. */
  checkout: string;
  /** `silent`: we lost sight of it, and do not know why. */
  ending: Ending;
  leftAt: number;
  lastWords: string | null;
  /** JSON: paths, and the resources that it had claimed. Both are relative to that top. */
  files: string;
  claims: string;
  /** `new`: git has yet to be asked. `posted`: the room has its notice. `told`: so has the next agent in that checkout. */
  stage: 'new' | 'posted' | 'told';
  /** 1 once the person has said that they know of it. */
  dismissed: 0 | 1;
}

const LEFTOVER = columns<Leftover>('leftovers', [
  'key',
  'room',
  'name',
  'sessionId',
  'checkout',
  'ending',
  'leftAt',
  'lastWords',
  'files',
  'claims',
  'stage',
  'dismissed',
]);

/** It replaces what the same session left there before it was resumed. */
export async function putLeftover(tx: Tx, leftover: Omit<Leftover, 'key' | 'dismissed'>): Promise<void> {
  await tx.run('DELETE FROM leftovers WHERE session_id = $1 AND checkout = $2', leftover.sessionId, leftover.checkout);
  await insert(tx, 'leftovers', leftover);
}

/** Those that are new anywhere, and those in one checkout that its next agent has not been told of. */
export function pendingLeftovers(tx: Tx, checkout: string): Promise<Leftover[]> {
  return tx.all(
    `SELECT ${LEFTOVER} FROM leftovers WHERE stage = 'new' OR (stage = 'posted' AND checkout = $1) ORDER BY key`,
    checkout,
  );
}

export function leftoversIn(tx: Tx, room: number): Promise<Leftover[]> {
  return tx.all(`SELECT ${LEFTOVER} FROM leftovers WHERE room = $1 ORDER BY key`, room);
}

export function undismissedLeftovers(tx: Tx): Promise<Leftover[]> {
  return tx.all(`SELECT ${LEFTOVER} FROM leftovers WHERE dismissed = 0 ORDER BY key`);
}

export function dismissLeftovers(tx: Tx, room: number, name: string): Promise<void> {
  return tx.run('UPDATE leftovers SET dismissed = 1 WHERE room = $1 AND name = $2', room, name);
}

/** Returns false if another process has moved it on first. */
export async function advanceLeftover(
  tx: Tx,
  { key, stage: from }: Leftover,
  stage: Leftover['stage'],
  files: string,
): Promise<boolean> {
  const sql = "UPDATE leftovers SET stage = $3, files = $4, claims = '[]' WHERE key = $1 AND stage = $2 RETURNING key";
  return (await tx.get(sql, key, from, stage, files)) !== undefined;
}

export function deleteLeftover(tx: Tx, key: number): Promise<void> {
  return tx.run('DELETE FROM leftovers WHERE key = $1', key);
}

export function deleteLeftoversIn(tx: Tx, room: number): Promise<void> {
  return tx.run('DELETE FROM leftovers WHERE room = $1', room);
}

export function deleteLeftoversBefore(tx: Tx, time: number): Promise<void> {
  return tx.run('DELETE FROM leftovers WHERE left_at < $1', time);
}
