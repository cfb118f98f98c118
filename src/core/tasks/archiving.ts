// Tasks as JSON, and their way into another room.

import { isoTime } from '../../base/clock.js';
import { BadInput } from '../../base/errors.js';
import { groupBy } from '../../base/lists.js';
import { takeNumber } from '../../store/rooms.js';
import type { Tx } from '../../store/store.js';
import {
  EDITABLE,
  type Evidence,
  insertTask,
  TASK_EVENTS,
  TASK_STATES,
  type Task,
  type TaskEvent,
  tasksIn,
} from '../../store/tasks.js';
import { parseResources } from '../claims/resources.js';
import { checkLine, checkNote, checkShortText, LIMITS } from '../limits.js';
import type { Place } from '../rooms/places.js';
import { toChoice, toId, toList, toObject, toTaskIds, toText, toTime } from '../values.js';
import { checkPrerequisites, checkTitle } from './adding.js';
import type { ListedTask } from './board.js';
import { OPEN, reopening } from './holding.js';
import { checkNoCycle } from './order.js';
import { taskId } from './wording.js';

export interface TaskJson
  extends Pick<
    ListedTask,
    'title' | 'state' | 'ready' | 'holder' | 'note' | 'evidence' | 'description' | 'author' | 'firstTitle'
  > {
  id: string;
  to: string | null;
  after: string[];
  /** Relative to the room's top. */
  resources: string[];
  created: string;
  finished: string | null;
  history: (Omit<TaskEvent, 'at'> & { at: string })[];
}

export function taskJson(task: ListedTask): TaskJson {
  const { title, state, ready, holder, assignee, note, description, evidence, author, createdAt, finishedAt } = task;
  return {
    id: taskId(task),
    title,
    state,
    ready,
    holder,
    to: assignee,
    after: task.prerequisites.map((id) => taskId({ id })),
    resources: task.resources.map(({ label }) => label),
    note: note ?? description,
    evidence,
    description,
    author,
    created: isoTime(createdAt),
    finished: finishedAt === null ? null : isoTime(finishedAt),
    firstTitle: task.firstTitle,
    history: task.history.map((event) => ({ ...event, at: isoTime(event.at) })),
  };
}

function optional<T>(argument: string, value: unknown, read: (argument: string, value: unknown) => T): T | null {
  return value === null || value === undefined ? null : read(argument, value);
}

const toName = (argument: string, value: unknown): string =>
  checkLine(argument, toText(argument, value), LIMITS.name, '');
const toNote = (argument: string, value: unknown): string | null => checkNote(toText(argument, value)) ?? null;

const toPath = (argument: string, value: unknown): string =>
  checkShortText(argument, toText(argument, value), LIMITS.evidenceText);

function toEvidence(argument: string, value: unknown): Evidence {
  const { branch, commit, files, uncommitted, directory } = toObject(argument, value);
  const id = optional('commit', commit, toText);
  // It is passed to git.
  if (id !== null && !/^[0-9a-f]{7,64}$/.test(id)) throw new BadInput('commit is not the id of a commit.', '');
  const paths = toList('files', files ?? []);
  if (paths.length > LIMITS.evidenceFiles)
    throw new BadInput(`files has ${paths.length} entries, and the limit is ${LIMITS.evidenceFiles}.`, '');
  return {
    branch: optional('branch', branch, toPath),
    commit: id,
    files: paths.map((path) => toPath('files', path)),
    uncommitted: uncommitted === true,
    directory: toPath('directory', directory ?? ''),
  };
}

function toEvent(value: unknown): TaskEvent {
  const { at, by, what, note, fields, holder, evidence } = toObject('history', value);
  return {
    at: toTime('at', at),
    by: toName('by', by),
    what: toChoice('what', what, TASK_EVENTS),
    note: optional('note', note, toNote) ?? undefined,
    fields: optional('fields', fields, toList)
      ?.slice(0, EDITABLE.length)
      .map((field) => toChoice('fields', field, EDITABLE)),
    holder: optional('holder', holder, toName) ?? undefined,
    evidence: optional('evidence', evidence, toEvidence) ?? undefined,
  };
}

function toHistory(value: unknown): TaskEvent[] {
  if (!Array.isArray(value) || value.length > LIMITS.taskEvents)
    throw new BadInput(`history is not a list of at most ${LIMITS.taskEvents} entries.`, '');
  return value.map(toEvent);
}

function earlierIn(history: TaskEvent[]): Task['earlier'] {
  const { holder, what, evidence = null } = history.findLast((event) => event.holder) ?? {};
  return holder ? { name: holder, ending: what === 'left' || what === 'dropped' ? what : 'reopened', evidence } : null;
}

export type Portable = Omit<Task, 'room'>;

/** `top` is the place of the room's top. Whoever had taken the task is no agent of this store, so it is open again. */
export function taskFromJson(value: unknown, top: Place): Portable {
  const raw = toObject('it', value);
  const id = toId('id', raw.id, 'T');
  const [description, note] = [optional('description', raw.description, toNote), optional('note', raw.note, toNote)];
  const history = toHistory(raw.history ?? []);
  const task: Task = {
    ...OPEN,
    room: 0,
    id,
    state: toChoice('state', raw.state, TASK_STATES),
    title: checkTitle(toText('title', raw.title)),
    description,
    note: note === description ? null : note,
    prerequisites: checkPrerequisites(toTaskIds('after', raw.after ?? [])),
    resources: parseResources(top, toList('resources', raw.resources ?? [])),
    assignee: optional('to', raw.to, toName),
    author: toName('author', raw.author),
    authorKey: null,
    authorSession: null,
    holder: optional('holder', raw.holder, toName),
    firstTitle: raw.firstTitle ? checkTitle(toText('firstTitle', raw.firstTitle)) : null,
    history,
    droppedBy: [],
    earlier: earlierIn(history),
    evidence: optional('evidence', raw.evidence, toEvidence),
    createdAt: toTime('created', raw.created),
    finishedAt: optional('finished', raw.finished, toTime),
  };
  if (task.prerequisites.includes(id)) throw new BadInput('after names the task itself.', '');
  return task.state === 'taken' ? { ...task, ...reopening(task, 'left') } : task;
}

/** Adds those that the room does not have, and returns them by their old ids. Each keeps its id if the room has not reached that. */
export async function adoptTasks(tx: Tx, room: number, tasks: Portable[]): Promise<Map<number, Task>> {
  const print = ({ firstTitle, title, createdAt, author }: Portable): string =>
    JSON.stringify([firstTitle ?? title, createdAt, author]);
  checkNoCycle(tasks);
  const known = groupBy(await tasksIn(tx, room), print);
  const ids = new Map<number, number>();
  const fresh: [Portable, number][] = [];
  for (const old of tasks.toSorted((a, b) => a.id - b.id)) {
    const same = known.get(print(old))?.shift();
    const id = same?.id ?? (await takeNumber(tx, room, 'last_task', old.id));
    ids.set(old.id, id);
    if (!same) fresh.push([old, id]);
  }
  // A task may come after a later one, so all have their ids first.
  const added = new Map<number, Task>();
  for (const [old, id] of fresh) {
    const task = {
      ...old,
      room,
      id,
      prerequisites: [...new Set(old.prerequisites.flatMap((first) => ids.get(first) ?? []))],
    };
    await insertTask(tx, task);
    added.set(old.id, task);
  }
  return added;
}
