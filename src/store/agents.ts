import type { ProcessRef } from '../base/processes.js';
import { column, columns, insert, insertSql, required, update } from './sql.js';
import type { Tx } from './store.js';

export type Ending = 'killed' | 'ended' | 'silent';

/** A name, with the session that has it now or had it last. The person has a name and no session, so is never read as one. */
export interface Agent extends SessionFacts {
  key: number;
  name: string;
  /** That session's key. */
  session: number;
}

export interface SessionFacts {
  client: string;
  /** `user@machine`. */
  account: string;
  /** Where its session started. */
  directory: string;
  /** Its session's own room. */
  ownRoom: number | null;
  /** The client's own id for the session, where it tells us. */
  sessionId: string | null;
  server: ProcessRef | null;
  /** The client's process. */
  host: ProcessRef | null;
  /** Known only from hooks. */
  state: 'busy' | 'idle' | null;
  /** `stopped`: the person ended its turn, so mail does not wake it. `overridden`: they have since written to it. */
  interruption: 'stopped' | 'overridden' | null;
  /** 1 if its turn began without our server, which its client needs for the hooks around tools. */
  serverless: 0 | 1;
  /** 1 if its client runs no hook while the model polls a command. */
  polls: 0 | 1;
  /** Its hooks last said that it is at a permission prompt, or that its turn ended in an error. */
  trouble: 'blocked' | 'failed' | null;
  /** While it is blocked: the subagent whose prompt that is, or null for its own. */
  asker: string | null;
  /** 1 once the person has been shown its name in its client. */
  introduced: 0 | 1;
  /** 1 if its last server was shut down in order, so that the end of its client is no crash. */
  farewell: 0 | 1;
  /** What to ring to wake it. */
  bell: string | null;
  /** Wakes and prevented stops since the person last took part. */
  wakes: number;
  wakeLimit: number | null;
  /** 0 while its model has had no briefing, 1 once it knows who is here, and 2 after a briefing while it was alone. */
  briefed: 0 | 1 | 2;
  /** Since when a subagent runs that cannot be told from it. */
  delegatedAt: number | null;
  /** How many of them run. */
  delegations: number;
  /** 1 if the server may serve other sessions too, so that its life does not prove this one's. */
  shared: 0 | 1;
  /** The retention setting of its process. */
  retention: number | null;
  /** When it took the agent from another session, or 0. Later than every takeover before, even if the clock says otherwise. */
  tookOverAt: number;
  actedAt: number;
  /** When its process last showed that it runs. */
  beatAt: number;
  /** Null while it is active. */
  leftAt: number | null;
  /** How it ended. Null while it is active, and where that was not recorded. */
  ending: Ending | null;
}

const FACTS: (keyof SessionFacts)[] = [
  'client',
  'account',
  'directory',
  'ownRoom',
  'sessionId',
  'server',
  'host',
  'state',
  'interruption',
  'serverless',
  'polls',
  'trouble',
  'asker',
  'introduced',
  'farewell',
  'bell',
  'wakes',
  'wakeLimit',
  'briefed',
  'delegatedAt',
  'delegations',
  'shared',
  'retention',
  'tookOverAt',
  'actedAt',
  'beatAt',
  'leftAt',
  'ending',
];

/** Stands in a query for a table of `Agent`s. Both engines plan it as a plain join. */
export const AGENTS = `(SELECT agent AS key, name, sessions.key AS session, ${FACTS.map(column)}
  FROM sessions CROSS JOIN agents WHERE agents.key = agent AND replaced_at IS NULL) AS agents`;
export const AGENT = columns<Agent>('agents', ['key', 'name', 'session', ...FACTS]);

export function allAgents(tx: Tx): Promise<Agent[]> {
  return tx.all(`SELECT ${AGENT} FROM ${AGENTS} ORDER BY key`);
}

export function activeAgents(tx: Tx): Promise<Agent[]> {
  return tx.all(`SELECT ${AGENT} FROM ${AGENTS} WHERE left_at IS NULL ORDER BY key`);
}

/** Those that are active, or left after a time. */
export function agentsSince(tx: Tx, time: number): Promise<Agent[]> {
  return tx.all(`SELECT ${AGENT} FROM ${AGENTS} WHERE left_at IS NULL OR left_at > $1 ORDER BY key`, time);
}

/** The name must have no other session, unless that has been replaced. */
export async function insertSession(tx: Tx, name: string, facts: SessionFacts): Promise<Agent> {
  const values = [...Object.values(facts), name];
  const sql = insertSql('sessions', { ...facts }, { agent: `(SELECT key FROM agents WHERE name = $${values.length})` });
  const keys = await tx.get<Pick<Agent, 'key' | 'session'>>(`${sql} RETURNING agent AS key, key AS session`, ...values);
  return { ...required(keys, 'sessions'), name, ...facts };
}

export async function insertAgent(tx: Tx, name: string, facts: SessionFacts): Promise<Agent> {
  await insert(tx, 'agents', { name });
  return insertSession(tx, name, facts);
}

/** Gives the agent back to one of its past sessions. */
export async function reviveSession(tx: Tx, agent: Agent, session: number, facts: SessionFacts): Promise<Agent> {
  await update(tx, 'sessions', { key: session }, { ...facts, replacedAt: null });
  return { ...agent, ...facts, session };
}

export async function updateAgent(tx: Tx, agent: Agent, changes: Partial<SessionFacts>): Promise<Agent> {
  await update(tx, 'sessions', { key: agent.session }, changes);
  return { ...agent, ...changes };
}

export function deleteAgent(tx: Tx, key: number): Promise<void> {
  return tx.run('DELETE FROM agents WHERE key = $1', key);
}

/** After the clock was set back, times in the future would keep claims and ghosts alive until it caught up. */
export function bringTimesBack(tx: Tx, later: number): Promise<void> {
  const capped = (column: string): string => `${column} = CASE WHEN ${column} > $2 THEN $1 ELSE ${column} END`;
  return tx.run(
    `UPDATE sessions SET ${['acted_at', 'beat_at', 'left_at'].map(capped)}
     WHERE replaced_at IS NULL AND (beat_at > $2 OR acted_at > $2 OR left_at > $2)`,
    tx.now,
    later,
  );
}

export function getAgent(tx: Tx, key: number): Promise<Agent | undefined> {
  return tx.get(`SELECT ${AGENT} FROM ${AGENTS} WHERE key = $1`, key);
}

/** Deletes the agents that left before a time and have no token, with their mail. The messages stay in the history. */
export async function deleteAgentsGoneBefore(tx: Tx, time: number): Promise<void> {
  const gone = `SELECT key FROM ${AGENTS} WHERE left_at < $1 AND key NOT IN (SELECT agent FROM tokens)`;
  await tx.run(`DELETE FROM mail WHERE seen_at IS NULL AND agent IN (${gone})`, time);
  await tx.run(`DELETE FROM agents WHERE key IN (${gone})`, time);
}

// Sessions whose agent was taken over by another.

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
