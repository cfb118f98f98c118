// The agents whose last `take` found no task.
import { columns, insert } from './sql.js';
import type { Tx } from './store.js';

export interface Seeker {
  room: number;
  agent: number;
  /** The one task that it waits for, if it named one. */
  wanted: number | null;
  since: number;
  waitsUntil: number;
  /** The process that waits. */
  waiter: string;
}

const SEEKER = columns<Seeker>('task_seekers', ['room', 'agent', 'wanted', 'since', 'waitsUntil', 'waiter']);

/** In the order in which they asked. */
export function seekersIn(tx: Tx, room: number): Promise<Seeker[]> {
  return tx.all(`SELECT ${SEEKER} FROM task_seekers WHERE room = $1 ORDER BY since, agent`, room);
}

export function deleteSeeker(tx: Tx, room: number, agent: number): Promise<void> {
  return tx.run('DELETE FROM task_seekers WHERE room = $1 AND agent = $2', room, agent);
}

export async function putSeeker(tx: Tx, seeker: Seeker): Promise<void> {
  await deleteSeeker(tx, seeker.room, seeker.agent);
  await insert(tx, 'task_seekers', { ...seeker });
}
