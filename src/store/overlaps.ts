// What the last look at git found for each agent.
import { AGENTS } from './agents.js';
import type { Tx } from './store.js';

/** Another worktree with its agents, or the default branch. */
export type OtherSide = { top: string; agents: number[] } | { top: null; branch: string };

/** Files that an agent has changed, and each of the others too. Grouping keeps the size from growing with pairs times files. */
export interface OverlapGroup {
  others: OtherSide[];
  /** Relative to the top of the worktree. */
  paths: string[];
  /** `resolved`: it has been told of a conflict, which has gone since. `numbered`: each has added a file with that number. */
  state: 'clean' | 'conflict' | 'resolved' | 'numbered';
}

export interface AgentOverlaps {
  room: number;
  agent: number;
  /** Of the agent's worktree. */
  top: string;
  /** JSON: a list of `OverlapGroup`. */
  found: string;
  /** 0 if the agent has been away since it was told of them. */
  told: 0 | 1;
  /** JSON: its last `Warning`. Null if there was none. */
  warning: string | null;
}

/** The notes that an agent was left, and the overlaps that they are about. */
export interface Warning {
  notes: string[];
  about: string[];
}

const OVERLAPS = 'SELECT room, agent, top, found, told, warning FROM agent_overlaps';

export const groupsOf = ({ found }: AgentOverlaps): OverlapGroup[] => JSON.parse(found) as OverlapGroup[];

export const warningOf = (row: AgentOverlaps | undefined): Warning =>
  row?.warning ? (JSON.parse(row.warning) as Warning) : { notes: [], about: [] };

/** The rows of a room, each with its warning only if the agent has yet to see that. */
export async function overlapsWithUnseenWarnings(tx: Tx, room: number): Promise<AgentOverlaps[]> {
  const sql = 'SELECT agent, text FROM notes WHERE room = $1 AND seen_at IS NULL';
  const [rows, unseen] = await Promise.all([overlapsIn(tx, room), tx.all<{ agent: number; text: string }>(sql, room)]);
  return rows.map((row) => {
    const { notes } = warningOf(row);
    return unseen.some(({ agent, text }) => agent === row.agent && notes.includes(text))
      ? row
      : { ...row, warning: null };
  });
}

export function overlapsIn(tx: Tx, room: number): Promise<AgentOverlaps[]> {
  return tx.all(`${OVERLAPS} WHERE room = $1 ORDER BY agent`, room);
}

export function overlapsWithConflicts(tx: Tx): Promise<AgentOverlaps[]> {
  return tx.all(`${OVERLAPS} WHERE conflicts = 1 ORDER BY room, agent`);
}

/** The rooms in which this account's agents have overlaps, among `room` and those that share a repository with it. */
export async function roomsWithOverlaps(tx: Tx, room: number, account: string): Promise<number[]> {
  const rows = await tx.all<{ room: number }>(
    `SELECT DISTINCT room FROM agent_overlaps JOIN ${AGENTS} ON agents.key = agent_overlaps.agent
     WHERE account = $2 AND (room = $1 OR room IN
       (SELECT room FROM members WHERE repository IN (SELECT repository FROM members WHERE room = $1)))`,
    room,
    account,
  );
  return rows.map((row) => row.room);
}

export function putOverlaps(tx: Tx, row: AgentOverlaps, hasConflicts: boolean): Promise<void> {
  tx.changed(row.room);
  return tx.run(
    `INSERT INTO agent_overlaps (room, agent, top, found, told, conflicts, warning) VALUES ($1, $2, $3, $4, $5, $6, $7)
     ON CONFLICT (room, agent) DO UPDATE SET top = $3, found = $4, told = $5, conflicts = $6, warning = $7`,
    row.room,
    row.agent,
    row.top,
    row.found,
    row.told,
    Number(hasConflicts),
    row.warning,
  );
}

export function setOverlapsUntold(tx: Tx, room: number, agent: number): Promise<void> {
  return tx.run('UPDATE agent_overlaps SET told = 0 WHERE room = $1 AND agent = $2', room, agent);
}

export function deleteOverlapsOf(tx: Tx, room: number, agent: number): Promise<void> {
  tx.changed(room);
  return tx.run('DELETE FROM agent_overlaps WHERE room = $1 AND agent = $2', room, agent);
}

export function deleteOverlapsOfAgentsGoneBy(tx: Tx, time: number): Promise<void> {
  return tx.run(`DELETE FROM agent_overlaps WHERE agent IN (SELECT key FROM ${AGENTS} WHERE left_at <= $1)`, time);
}
