// Sessions whose agent was taken over by another, kept in case they are resumed.

import { columns, insert, required } from './sql.js';
import type { Tx } from './store.js';

export interface PastSession {
  agent: number;
  generation: number;
  client: string;
  sessionId: string;
  /** Later than that of every earlier takeover of this agent, even if the clock says otherwise. */
  replacedAt: number;
  /** JSON: a `Standing` for each of its rooms. */
  standing: string;
}

export interface Standing {
  room: number;
  seen: string;
  hadClaims: boolean;
}

const PAST_SESSION = columns<PastSession>('past_sessions', [
  'agent',
  'generation',
  'client',
  'sessionId',
  'replacedAt',
  'standing',
]);

export async function putPastSession(tx: Tx, session: PastSession): Promise<void> {
  await deletePastSession(tx, session);
  await insert(tx, 'past_sessions', { ...session });
}

export function findPastSession(tx: Tx, client: string, id: string): Promise<PastSession | undefined> {
  return tx.get(`SELECT ${PAST_SESSION} FROM past_sessions WHERE client = $1 AND session_id = $2`, client, id);
}

export function deletePastSession(tx: Tx, { client, sessionId }: PastSession): Promise<void> {
  return tx.run('DELETE FROM past_sessions WHERE client = $1 AND session_id = $2', client, sessionId);
}

/** The highest values that an agent's past sessions hold. */
export async function latestOf(tx: Tx, agent: number): Promise<Pick<PastSession, 'generation' | 'replacedAt'>> {
  const sql = `SELECT COALESCE(MAX(generation), 0) AS generation, COALESCE(MAX(replaced_at), 0) AS "replacedAt"
    FROM past_sessions WHERE agent = $1`;
  return required(await tx.get<PastSession>(sql, agent), 'past_sessions');
}

export function deletePastSessionsBefore(tx: Tx, time: number): Promise<void> {
  return tx.run('DELETE FROM past_sessions WHERE replaced_at < $1', time);
}
