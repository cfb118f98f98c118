// Who holds a task, and how it comes to be open again.

import { Refusal } from '../../base/errors.js';
import { type Agent, getAgent } from '../../store/agents.js';
import { addNote } from '../../store/notes.js';
import type { Tx } from '../../store/store.js';
import { type Earlier, getTask, type Task, type Tenure, takenTasks, updateTask } from '../../store/tasks.js';
import { isLongGone } from '../claims/lapsing.js';
import { withEvent } from './history.js';
import { named, taskId } from './wording.js';

export const NOT_OFFERED = { offeredTo: null, offeredAt: null, offerId: null };

export const OPEN = {
  ...NOT_OFFERED,
  state: 'open',
  holder: null,
  holderKey: null,
  holderSession: null,
  takenAt: null,
  base: null,
  evidence: null,
  finishedAt: null,
} as const;

export const isUnfinished = ({ state }: Pick<Task, 'state'>): boolean => state === 'open' || state === 'taken';

export function isHeldBy(task: Task, { key, session }: Pick<Agent, 'key' | 'session'>): boolean {
  return task.state === 'taken' && task.holderKey === key && task.holderSession === session;
}

export const versionOf = ({ state, takenAt, finishedAt }: Task): string => `${state} ${takenAt} ${finishedAt}`;

export function noSuchTask(id: number, argument = 'id'): Refusal {
  return new Refusal(
    'not-found',
    `${argument}: There is no task ${taskId({ id })} in this room.`,
    'Check its id in the list of tasks.',
    { argument },
  );
}

export async function requireTask(tx: Tx, room: number, id: number, argument?: string): Promise<Task> {
  const task = await getTask(tx, room, id);
  if (!task) throw noSuchTask(id, argument);
  return task;
}

/** The changes that reopen a task. One that is dropped by the agent that it was for is then for anyone, or nobody could take it. */
export function reopening(task: Task, ending: Earlier['ending'], evidence = task.evidence): Partial<Task> {
  const earlier = task.holder === null ? task.earlier : { name: task.holder, ending, evidence };
  return { ...OPEN, earlier, assignee: ending === 'dropped' && task.assignee === task.holder ? null : task.assignee };
}

export function tenureOf({ holderKey, takenAt, base }: Task): Tenure | undefined {
  return holderKey === null || takenAt === null ? undefined : { agent: holderKey, since: takenAt, base };
}

/** Reopens a task whose holder has left. What a later session of that name commits is no part of it. */
export async function reopenForNext(tx: Tx, task: Task): Promise<void> {
  const [changes, tenure] = [reopening(task, 'left'), tenureOf(task)];
  // It is compared with git's times, so the store's clock will not do.
  if (changes.earlier && tenure) changes.earlier.tenure = { ...tenure, until: Date.now() };
  const holder = task.holder ?? '';
  await updateTask(tx, task, { ...changes, ...withEvent(task, { at: tx.now, by: holder, what: 'left', holder }) });
}

/** Those of the tasks whose holders have left for good. They are open from that moment, whether or not anyone has stored that yet. */
export async function abandonedAmong(tx: Tx, tasks: Task[]): Promise<Task[]> {
  const taken = tasks.filter(({ state }) => state === 'taken');
  const keys = new Set(taken.flatMap(({ holderKey }) => holderKey ?? []));
  const holders = await Promise.all([...keys].map((key) => getAgent(tx, key)));
  const there = holders.filter((agent) => agent !== undefined).filter((agent) => !isLongGone(agent, tx.now));
  return taken.filter((task) => !there.some((agent) => isHeldBy(task, agent)));
}

export async function reopenLeft(tx: Tx, task: Task): Promise<void> {
  await reopenForNext(tx, task);
  const holder = task.holderKey === null ? undefined : await getAgent(tx, task.holderKey);
  if (holder && isHeldBy(task, holder))
    await addNote(
      tx,
      task.room,
      holder.key,
      `${named(task)} was reopened while you were away. Take it again before you go on.`,
    );
}

/** Returns the tasks that are still taken. */
export async function reopenAbandoned(tx: Tx, room: number): Promise<Task[]> {
  const taken = await takenTasks(tx, room);
  const abandoned = await abandonedAmong(tx, taken);
  for (const task of abandoned) await reopenLeft(tx, task);
  return taken.filter((task) => !abandoned.includes(task));
}
