// Sessions whose agent was taken over by another. Those that have their agent now are read with it, in agents.ts.
import { columns, update } from './sql.js';
import type { Tx } from './store.js';

export interface PastSession {
  key: number;
  agent: number;
  replacedAt: number;
  /** JSON: a `Standing` for each of its rooms. Only a session that may be resumed has it. */
  standing: string;
}

export interface Standing {
  room: number;
  seen: string;
  hadClaims: boolean;
}

const PAST_SESSION = columns<PastSession>('sessions', ['key', 'agent', 'replacedAt', 'standing']);
const RESUMABLE = 'client = $1 AND session_id = $2 AND standing IS NOT NULL';

export function findPastSession(tx: Tx, client: string, id: string): Promise<PastSession | undefined> {
  return tx.get(`SELECT ${PAST_SESSION} FROM sessions WHERE ${RESUMABLE}`, client, id);
}

export function dropStanding(tx: Tx, client: string, id: string): Promise<void> {
  return tx.run(`UPDATE sessions SET standing = NULL WHERE ${RESUMABLE}`, client, id);
}

export function updateSession(tx: Tx, key: number, changes: Partial<PastSession>): Promise<void> {
  return update(tx, 'sessions', { key }, changes);
}

export function deleteSessionsReplacedBefore(tx: Tx, time: number): Promise<void> {
  return tx.run('DELETE FROM sessions WHERE replaced_at < $1', time);
}
