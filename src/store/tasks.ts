import type { Resource } from './claims.js';
import { columns, insert, update } from './sql.js';
import type { Tx, Value } from './store.js';

export const TASK_STATES = ['open', 'taken', 'done', 'cancelled'] as const;

/** What a task's holder changed and committed after taking it. */
export interface Evidence {
  branch: string | null;
  commit: string | null;
  /** Relative to `directory`. */
  files: string[];
  /** Whether any of them has uncommitted changes. */
  uncommitted: boolean;
  /** The top of the worktree. */
  directory: string;
}

/** The time in which an agent held a task. */
export interface Tenure {
  agent: number;
  since: number;
  /** Its commit at the start. */
  base: string | null;
  until?: number;
}

/** Who had a task before it was reopened. */
export interface Earlier {
  name: string;
  ending: 'left' | 'dropped' | 'reopened';
  evidence: Evidence | null;
  /** Of one that left. Its evidence is gathered for the next taker, since git cannot be asked in a transaction. */
  tenure?: Tenure;
}

export const TASK_EVENTS = ['taken', 'edited', 'done', 'cancelled', 'left', 'dropped', 'reopened'] as const;

/** By the names of the arguments. */
export const EDITABLE = ['title', 'note', 'after', 'resources', 'to'] as const;
export type Editable = (typeof EDITABLE)[number];

export interface TaskEvent {
  at: number;
  by: string;
  what: (typeof TASK_EVENTS)[number];
  note?: string | undefined;
  /** Of an edit: the arguments that changed something. */
  fields?: Editable[] | undefined;
  /** Of a reopening: who had it, and what they had done. */
  holder?: string | undefined;
  evidence?: Evidence | undefined;
}

export interface Task {
  room: number;
  id: number;
  state: (typeof TASK_STATES)[number];
  title: string;
  /** The title that it was added with, if that was edited. An import knows the task by it. */
  firstTitle: string | null;
  /** The note that it was added with. */
  description: string | null;
  /** The note of whoever last finished, dropped or cancelled it. */
  note: string | null;
  prerequisites: number[];
  /** Relative to the room's top. */
  resources: Resource[];
  assignee: string | null;
  author: string;
  authorKey: number | null;
  authorSession: number | null;
  /** Who has it, or finished it. */
  holder: string | null;
  holderKey: number | null;
  holderSession: number | null;
  takenAt: number | null;
  /** The holder's commit when it took the task. */
  base: string | null;
  earlier: Earlier | null;
  evidence: Evidence | null;
  history: TaskEvent[];
  /** The sessions that have dropped it. They are given it only by its id. */
  droppedBy: number[];
  /** The agent that was told that it is ready. */
  offeredTo: number | null;
  offeredAt: number | null;
  /** The number of the mail that told it. */
  offerId: number | null;
  createdAt: number;
  finishedAt: number | null;
}

const AS_JSON = ['resources', 'earlier', 'evidence', 'history', 'droppedBy'] as const;

const TASK = columns<Task>('tasks', [
  ...AS_JSON,
  'room',
  'id',
  'state',
  'title',
  'firstTitle',
  'description',
  'note',
  'assignee',
  'author',
  'authorKey',
  'authorSession',
  'holder',
  'holderKey',
  'holderSession',
  'takenAt',
  'base',
  'offeredTo',
  'offeredAt',
  'offerId',
  'createdAt',
  'finishedAt',
]);

const PREREQUISITES = `(SELECT string_agg(CAST(prerequisite AS TEXT), ',' ORDER BY prerequisite) FROM task_order
  WHERE task_order.room = tasks.room AND task = tasks.id) AS prerequisites`;

function encoded(fields: Partial<Omit<Task, 'prerequisites'>>): Record<string, Value> {
  return Object.fromEntries(
    Object.entries(fields).map(([name, value]) => [
      name,
      typeof value === 'object' && value !== null ? JSON.stringify(value) : value,
    ]),
  );
}

async function select(tx: Tx, where: string, ...params: Value[]): Promise<Task[]> {
  type Row = Record<(typeof AS_JSON)[number] | 'prerequisites', string | null>;
  return (await tx.all<Row>(`SELECT ${TASK}, ${PREREQUISITES} FROM tasks WHERE ${where}`, ...params)).map(
    (row) =>
      ({
        ...row,
        prerequisites: row.prerequisites?.split(',').map(Number) ?? [],
        ...Object.fromEntries(AS_JSON.map((name) => [name, JSON.parse(row[name] ?? 'null')])),
      }) as unknown as Task,
  );
}

export function tasksIn(tx: Tx, room: number): Promise<Task[]> {
  return select(tx, 'room = $1 ORDER BY id', room);
}

export async function getTask(tx: Tx, room: number, id: number): Promise<Task | undefined> {
  return (await select(tx, 'room = $1 AND id = $2', room, id))[0];
}

export function tasksTitled(tx: Tx, room: number, title: string): Promise<Task[]> {
  return select(tx, 'room = $1 AND title = $2 ORDER BY id', room, title);
}

export function takenTasks(tx: Tx, room: number): Promise<Task[]> {
  return select(tx, "room = $1 AND state = 'taken' ORDER BY id", room);
}

/** In the rooms that the agent has been in. */
export function tasksHeldBy(tx: Tx, agent: number): Promise<Task[]> {
  return select(
    tx,
    "room IN (SELECT room FROM members WHERE agent = $1) AND state = 'taken' AND holder_key = $1 ORDER BY id",
    agent,
  );
}

const DUE = `room = $1 AND state = 'open' AND NOT EXISTS (
  SELECT 1 FROM task_order CROSS JOIN tasks AS first
  WHERE task_order.room = tasks.room AND task = tasks.id AND first.room = tasks.room AND first.id = prerequisite AND first.state <> 'done')`;

/** The oldest open tasks past `afterId` whose prerequisites are done, and that are for this agent or for nobody, and that it has not dropped. */
export function dueTasksFor(
  tx: Tx,
  room: number,
  { name, session }: { name: string; session: number },
  afterId: number,
  most: number,
): Promise<Task[]> {
  const where = `${DUE} AND (assignee IS NULL OR assignee = $2) AND id > $3
    AND replace(replace(dropped_by, '[', ','), ']', ',') NOT LIKE $5 ORDER BY id LIMIT $4`;
  return select(tx, where, room, name, afterId, most, `%,${session},%`);
}

/** The open tasks whose prerequisites are done, and that are for an agent who has not been told. With `unassigned`, also those for nobody. */
export function dueTasksToOffer(tx: Tx, room: number, unassigned: boolean): Promise<Task[]> {
  const whose = unassigned ? '(assignee IS NULL OR offered_at IS NULL)' : 'assignee IS NOT NULL AND offered_at IS NULL';
  return select(tx, `${whose} AND ${DUE} ORDER BY id`, room);
}

const UNFINISHED = "state IN ('open', 'taken')";

export async function countUnfinished(tx: Tx, room: number, authorKey?: number): Promise<number> {
  const sql = `SELECT COUNT(*) AS count FROM tasks WHERE room = $1 AND ${UNFINISHED}`;
  const row = await (authorKey === undefined
    ? tx.get<{ count: number }>(sql, room)
    : tx.get<{ count: number }>(`${sql} AND author_key = $2`, room, authorKey));
  return row?.count ?? 0;
}

/** Among those that an agent is present in. */
export async function roomsWithUnfinishedTasks(tx: Tx, agent: number): Promise<number[]> {
  const sql = `SELECT DISTINCT room FROM tasks WHERE ${UNFINISHED} AND room IN (SELECT room FROM members WHERE agent = $1 AND present = 1)`;
  return (await tx.all<{ room: number }>(sql, agent)).map(({ room }) => room);
}

/** Only those where one may be stuck: it is for someone, was dropped, or comes after another. */
export function roomsWithOpenTasks(tx: Tx): Promise<{ room: number }[]> {
  return tx.all(`SELECT key AS room FROM rooms WHERE EXISTS (SELECT 1 FROM tasks WHERE room = rooms.key AND state = 'open'
    AND (assignee IS NOT NULL OR earlier IS NOT NULL OR id IN (SELECT task FROM task_order WHERE room = rooms.key)))`);
}

export async function hasTaskFor(tx: Tx, { key, name }: { key: number; name: string }): Promise<boolean> {
  const sql = `SELECT 1 FROM tasks WHERE room IN (SELECT room FROM members WHERE agent = $1) AND ${UNFINISHED}
    AND (assignee = $2 OR holder_key = $1) LIMIT 1`;
  return (await tx.get(sql, key, name)) !== undefined;
}

export async function insertTask(tx: Tx, { prerequisites, ...task }: Task): Promise<void> {
  await insert(tx, 'tasks', encoded(task));
  await insertOrder(tx, task, prerequisites);
}

async function insertOrder(tx: Tx, { room, id }: Pick<Task, 'room' | 'id'>, prerequisites: number[]): Promise<void> {
  for (const prerequisite of prerequisites) await insert(tx, 'task_order', { room, task: id, prerequisite });
}

export async function setPrerequisites(tx: Tx, task: Task, prerequisites: number[]): Promise<void> {
  await tx.run('DELETE FROM task_order WHERE room = $1 AND task = $2', task.room, task.id);
  await insertOrder(tx, task, prerequisites);
}

export async function updateTask(tx: Tx, task: Task, changes: Partial<Omit<Task, 'prerequisites'>>): Promise<Task> {
  tx.changed(task.room);
  await update(tx, 'tasks', { room: task.room, id: task.id }, encoded(changes));
  return { ...task, ...changes };
}

/** Passes the offers that an agent has on to another, or with null, withdraws them. */
export function passOffers(
  tx: Tx,
  room: number,
  from: number,
  { offeredTo, offeredAt, offerId }: Pick<Task, 'offeredTo' | 'offeredAt' | 'offerId'>,
): Promise<void> {
  const sql =
    "UPDATE tasks SET offered_to = $3, offered_at = $4, offer_id = $5 WHERE room = $1 AND state = 'open' AND offered_to = $2 AND assignee IS NULL";
  return tx.run(sql, room, from, offeredTo, offeredAt, offerId);
}

/** Keeps the last few finished tasks, and those that an unfinished one comes after. */
export function pruneFinishedTasks(tx: Tx, room: number, kept: number): Promise<void> {
  const finished = "room = $1 AND state IN ('done', 'cancelled')";
  return tx.run(
    `DELETE FROM tasks WHERE ${finished}
     AND id NOT IN (SELECT id FROM tasks WHERE ${finished} ORDER BY finished_at DESC, id DESC LIMIT $2)
     AND id NOT IN (SELECT prerequisite FROM task_order WHERE room = $1 AND task IN (SELECT id FROM tasks WHERE room = $1 AND ${UNFINISHED}))`,
    room,
    kept,
  );
}

export function deleteTasksIn(tx: Tx, room: number): Promise<void> {
  return tx.run('DELETE FROM tasks WHERE room = $1', room);
}
