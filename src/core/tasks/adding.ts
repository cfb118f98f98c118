import { BadInput, Refusal } from '../../base/errors.js';
import type { Resource } from '../../store/claims.js';
import { membersOf } from '../../store/members.js';
import { insertKey, madeWithKey } from '../../store/request-keys.js';
import { takeNumber } from '../../store/rooms.js';
import type { Tx } from '../../store/store.js';
import { countUnfinished, insertTask, type Task, tasksIn, tasksTitled } from '../../store/tasks.js';
import type { Actor } from '../actor.js';
import { parseResources, rebase } from '../claims/resources.js';
import { checkLine, checkNote, checkShortText, LIMITS } from '../limits.js';
import { asRecipient, THE_PERSON } from '../messages/addressing.js';
import { findByName } from '../messages/names.js';
import { unknownAgent } from '../messages/unknown-names.js';
import type { Place } from '../rooms/places.js';
import { positionOf } from '../rooms/scope.js';
import { isUnfinished, OPEN, requireTask } from './holding.js';
import { unmetAmong } from './order.js';
import { changeTasks } from './settling.js';
import { taskIds } from './wording.js';

export interface NewTask {
  title?: string | undefined;
  note?: string | undefined;
  after?: number[] | undefined;
  resources?: string[] | undefined;
  to?: string | undefined;
  /** A request that is repeated with the same key adds nothing, even if the task is done by then. */
  key?: string | undefined;
}

/** As `to`, for a task that is for nobody in particular. */
export const ANYONE = 'anyone';

export const checkTitle = (title: string): string =>
  checkLine('title', title, LIMITS.title, 'Say in a line what is to be done.');

export function checkPrerequisites(ids: number[]): number[] {
  if (ids.length > LIMITS.prerequisites)
    throw new BadInput(
      `after has ${ids.length} ids, and the limit is ${LIMITS.prerequisites}.`,
      'Name only the tasks that come directly before it.',
      { argument: 'after' },
    );
  return ids.toSorted((a, b) => a - b);
}

export async function checkTaskLimit(tx: Tx, room: number): Promise<void> {
  if ((await countUnfinished(tx, room)) > LIMITS.tasks)
    throw new Refusal(
      'limit',
      `That would take the room past the limit of ${LIMITS.tasks} unfinished tasks.`,
      'Finish some, or have the person cancel some.',
    );
}

export async function assigneeNamed(tx: Tx, room: number, to: string | undefined): Promise<string | null> {
  if (to === undefined) return null;
  const agents = (await membersOf(tx, room)).map(asRecipient);
  const found = findByName([THE_PERSON, ...agents], to);
  if (found) return found.name;
  if (to.toLowerCase() === ANYONE) return null;
  throw unknownAgent('to', to, agents);
}

/** Asks the disk, so call it outside a transaction. The result spells them for the place that the transaction finds. */
export async function readResources(actor: Actor, given: string[]): Promise<(place: Place) => Resource[]> {
  const parsedIn = await actor.place();
  const parsed = parseResources(parsedIn, given);
  return (place) => parsed.map((resource) => rebase(resource, positionOf(parsedIn.path), positionOf(place.path)));
}

export async function checkOrder(tx: Tx, room: number, prerequisites: number[]): Promise<void> {
  const firsts = await Promise.all(prerequisites.map((id) => requireTask(tx, room, id, 'after')));
  const unmet = unmetAmong(firsts.some((first) => first.prerequisites.length > 0) ? await tasksIn(tx, room) : []);
  const cancelled = firsts.flatMap(({ id, state }) => (state === 'cancelled' ? id : unmet(id).cancelled));
  if (cancelled.length > 0)
    throw new Refusal(
      'conflict',
      `after: ${taskIds([...new Set(cancelled)])} was cancelled, so this task could never start.`,
      'Leave out what leads to it.',
      { argument: 'after' },
    );
}

/** What makes two tasks the same, so that a repeated call adds nothing. */
function essence({ title, description, prerequisites, resources, assignee }: Task): string {
  return JSON.stringify([title, description, prerequisites, resources.map(({ pattern }) => pattern), assignee]);
}

/** `isNew` is false if the room had that very task unfinished already. A repeated request gets the first one's answer. */
export async function addTask(actor: Actor, given: NewTask): Promise<{ task: Task; isNew: boolean }> {
  const title = checkTitle(given.title ?? '');
  const description = checkNote(given.note) ?? null;
  const prerequisites = checkPrerequisites(given.after ?? []);
  const key = given.key && `task ${checkShortText('key', given.key, LIMITS.title)}`;
  const resourcesAt = await readResources(actor, given.resources ?? []);
  return changeTasks(actor, async (tx, { by, room, place }) => {
    const repeats = key && (await madeWithKey(tx, room.key, key));
    if (repeats) return { task: await requireTask(tx, room.key, repeats), isNew: true };
    await checkOrder(tx, room.key, prerequisites);
    const draft: Task = {
      ...OPEN,
      room: room.key,
      id: 0,
      title,
      description,
      note: null,
      prerequisites,
      resources: resourcesAt(place),
      assignee: await assigneeNamed(tx, room.key, given.to),
      author: by.name,
      authorKey: by.key,
      authorSession: by.session,
      earlier: null,
      firstTitle: null,
      history: [],
      droppedBy: [],
      createdAt: tx.now,
    };
    const same = (await tasksTitled(tx, room.key, title)).find(
      (task) => isUnfinished(task) && essence(task) === essence(draft),
    );
    if (same) return { task: same, isNew: false };
    const task = { ...draft, id: await takeNumber(tx, room.key, 'last_task') };
    await insertTask(tx, task);
    await checkTaskLimit(tx, room.key);
    if (key) await insertKey(tx, room.key, key, task.id);
    return { task, isNew: true };
  });
}
