// Who has lately edited which file, as hooks report it.
import { AGENT, AGENTS, type Agent } from './agents.js';
import type { Tx } from './store.js';

export interface Edit {
  room: number;
  checkout: string;
  pattern: string;
  agent: number;
}

export interface Editor extends Agent {
  editedAt: number;
  /** When this agent was last warned about the file. */
  warnedAt: number;
}

export function editorsOf(tx: Tx, { room, checkout, pattern }: Omit<Edit, 'agent'>): Promise<Editor[]> {
  const sql = `SELECT ${AGENT}, edited_at AS "editedAt", warned_at AS "warnedAt" FROM edits JOIN ${AGENTS} ON agents.key = edits.agent
     WHERE room = $1 AND checkout = $2 AND pattern = $3`;
  return tx.all(sql, room, checkout, pattern);
}

export function recordEdit(tx: Tx, { room, checkout, pattern, agent }: Edit, warnedAt: number): Promise<void> {
  return tx.run(
    `INSERT INTO edits (room, checkout, pattern, agent, edited_at, warned_at) VALUES ($1, $2, $3, $4, $5, $6)
     ON CONFLICT (room, checkout, pattern, agent) DO UPDATE SET edited_at = $5, warned_at = $6`,
    room,
    checkout,
    pattern,
    agent,
    tx.now,
    warnedAt,
  );
}

export function deleteEditsBefore(tx: Tx, time: number): Promise<void> {
  return tx.run('DELETE FROM edits WHERE edited_at < $1', time);
}
