// What calls wait for: an answer, a claim or a task. The last two outlast their call, as a place in line and a wish for work.
import type { Resource } from './claims.js';
import { columns, insert, update } from './sql.js';
import type { Tx, Value } from './store.js';

export interface Wait {
  /** Its rank, in the order in which they first asked. */
  key: number;
  kind: 'answer' | 'claim' | 'task';
  room: number;
  /** Null for a script. */
  agent: number | null;
  /** When the present call began to wait, until when it will, and its process. */
  since: number;
  waitsUntil: number;
  waiter: string;
  /** For an answer: the number of the question. */
  question: number | null;
  /** For a task: the one that it named, if any. */
  task: number | null;
  /** For a claim: all that it asked for; the claims that are or were in its way, as `claimId` gives them; and 1 once it has been told that all is free. */
  resources: Resource[];
  blockers: string[];
  told: 0 | 1;
}

export type AgentsWait = Wait & { agent: number; name: string };

type Row = Omit<Wait, 'resources' | 'blockers'> & { resources: string; blockers: string };

const WAITS = `SELECT ${columns<Row>('waits', ['key', 'kind', 'room', 'agent', 'since', 'waitsUntil', 'waiter', 'question', 'task', 'resources', 'blockers', 'told'])},
  name FROM waits LEFT JOIN agents ON agents.key = waits.agent`;

async function select<T extends Wait>(tx: Tx, where: string, ...params: Value[]): Promise<T[]> {
  const rows = await tx.all<Row>(`${WAITS} WHERE ${where}`, ...params);
  return rows.map((row) => ({ ...row, resources: JSON.parse(row.resources), blockers: JSON.parse(row.blockers) }) as T);
}

/** Those whose time is not up yet. */
export function waitsIn(tx: Tx, room: number): Promise<Wait[]> {
  return select(tx, 'room = $1 AND waits_until > $2 ORDER BY waits.key', room, tx.now);
}

/** In all rooms: few are ever in line. */
export function placesInLine(tx: Tx, waitedAfter: number): Promise<AgentsWait[]> {
  return select(tx, "kind = 'claim' AND waits_until > $1 ORDER BY waits.key", waitedAfter);
}

/** The agents whose last `take` found no task, in the order in which they asked. */
export function seekersIn(tx: Tx, room: number): Promise<AgentsWait[]> {
  return select(tx, "kind = 'task' AND room = $1 ORDER BY since, agent", room);
}

function encoded({ resources, blockers, ...rest }: Partial<Wait>): Record<string, Value> {
  return {
    ...rest,
    ...(resources && { resources: JSON.stringify(resources) }),
    ...(blockers && { blockers: JSON.stringify(blockers) }),
  };
}

export function insertWait(
  tx: Tx,
  wait: Pick<Wait, 'kind' | 'room' | 'agent' | 'since' | 'waitsUntil' | 'waiter'> & Partial<Wait>,
): Promise<void> {
  return insert(tx, 'waits', encoded(wait));
}

export function updateWait(tx: Tx, key: number, changes: Partial<Wait>): Promise<void> {
  return update(tx, 'waits', { key }, encoded(changes));
}

export function deleteWait(tx: Tx, key: number): Promise<void> {
  return tx.run('DELETE FROM waits WHERE key = $1', key);
}

export function deleteWaitsOf(tx: Tx, kind: Wait['kind'], room: number, agent: number): Promise<void> {
  return tx.run('DELETE FROM waits WHERE kind = $1 AND room = $2 AND agent = $3', kind, room, agent);
}

export function endWaitForAnswer(tx: Tx, room: number, question: number): Promise<void> {
  return tx.run('DELETE FROM waits WHERE room = $1 AND question = $2', room, question);
}

export function deleteLinePlacesBefore(tx: Tx, time: number): Promise<void> {
  return tx.run("DELETE FROM waits WHERE kind = 'claim' AND waits_until < $1", time);
}
