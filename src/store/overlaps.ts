// What the last look at git found for each agent, all of which it has been told.
import type { Tx } from './store.js';

/** Files that an agent has changed, and each of the peers too. Grouping keeps the size from growing with pairs times files. */
export interface OverlapGroup {
  peers: number[];
  /** Relative to the top of the worktree. */
  paths: string[];
  /** `resolved`: it has been told of a conflict, which has gone since. */
  state: 'clean' | 'conflict' | 'resolved';
}

export interface AgentOverlaps {
  room: number;
  agent: number;
  /** JSON: a list of `OverlapGroup`. */
  found: string;
}

export function overlapsIn(tx: Tx, room: number): Promise<AgentOverlaps[]> {
  return tx.all('SELECT room, agent, found FROM agent_overlaps WHERE room = $1 ORDER BY agent', room);
}

export function overlapsWithConflicts(tx: Tx): Promise<AgentOverlaps[]> {
  return tx.all('SELECT room, agent, found FROM agent_overlaps WHERE conflicts = 1 ORDER BY room, agent');
}

export function putOverlaps(tx: Tx, { room, agent, found }: AgentOverlaps, hasConflicts: boolean): Promise<void> {
  return tx.run(
    `INSERT INTO agent_overlaps (room, agent, found, conflicts) VALUES ($1, $2, $3, $4)
     ON CONFLICT (room, agent) DO UPDATE SET found = $3, conflicts = $4`,
    room,
    agent,
    found,
    Number(hasConflicts),
  );
}

export async function deleteOverlapsOf(tx: Tx, room: number, agent: number): Promise<void> {
  await tx.run('DELETE FROM agent_overlaps WHERE room = $1 AND agent = $2', room, agent);
  // Servers of the first release, which may still run, keep their findings here.
  await tx.run('DELETE FROM overlaps_found WHERE room = $1 AND (one = $2 OR other = $2)', room, agent);
}
