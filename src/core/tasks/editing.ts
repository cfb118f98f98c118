// Changing a task that is not finished.

import { BadInput, Refusal } from '../../base/errors.js';
import { someLabels } from '../../base/lists.js';
import { quoted } from '../../base/text.js';
import { PERSON } from '../../store/mail.js';
import { addNote, deleteUnseenNote } from '../../store/notes.js';
import type { Tx } from '../../store/store.js';
import { EDITABLE, type Editable, setPrerequisites, type Task, tasksIn, updateTask } from '../../store/tasks.js';
import type { Acting, Actor } from '../actor.js';
import { checkNote } from '../limits.js';
import { HUMAN } from '../messages/names.js';
import { assigneeNamed, checkOrder, checkPrerequisites, checkTitle, type NewTask, readResources } from './adding.js';
import { checkVersion, evidenceFor, freeClaimsOf, reopen } from './finishing.js';
import { withEvent } from './history.js';
import { isUnfinished, requireTask } from './holding.js';
import { withdrawOffer } from './offers.js';
import { checkNoCycle } from './order.js';
import { changeTasks } from './settling.js';
import { actorName, howToClaim, named, taskId, taskIds } from './wording.js';

/** What is left out stays as it is. */
export interface Edit extends Omit<NewTask, 'key'> {
  id?: number | undefined;
  /** As the caller last saw it. A task is not taken from a holder whom the caller has not seen. */
  version?: string | undefined;
}

export interface Edited {
  task: Task;
  /** Each field that has changed, with its new value. */
  changes: string[];
  /** The holder that it was taken from. */
  movedFrom: string | null;
  /** It is taken, and has resources that were not claimed with it. */
  hasUnclaimed: boolean;
}

const patternsOf = ({ resources }: Task): string[] => resources.map(({ pattern }) => pattern);

/** `value` is what is compared. */
const FIELDS: Record<Editable, { value(task: Task): unknown; words(task: Task): string }> = {
  title: { value: ({ title }) => title, words: ({ title }) => quoted(title) },
  note: {
    value: ({ description }) => description,
    words: ({ description }) => (description ? quoted(description) : ''),
  },
  after: { value: ({ prerequisites }) => prerequisites, words: ({ prerequisites }) => taskIds(prerequisites) },
  resources: { value: patternsOf, words: ({ resources }) => someLabels(resources, 20) },
  to: { value: ({ assignee }) => assignee, words: ({ assignee }) => assignee ?? 'anyone' },
};

function changedFields(before: Task, after: Task): Editable[] {
  return EDITABLE.filter(
    (name) => JSON.stringify(FIELDS[name].value(before)) !== JSON.stringify(FIELDS[name].value(after)),
  );
}

function checkMayAssign(task: Task, { by }: Acting, isMove: boolean): void {
  if (by.key === PERSON || !(isMove || task.assignee === HUMAN)) return;
  throw new Refusal(
    'not-allowed',
    `${named(task)} is ${isMove ? `taken by ${task.holder}` : 'for Human'}, so only the person can give it to another.`,
    task.holderKey === by.key ? 'Drop it first.' : 'Ask them with send_message (to: ["Human"]).',
  );
}

/** A cancelled task that it came after already does not stand in the way of other changes to the order. */
async function reorder(tx: Tx, task: Task, prerequisites: number[]): Promise<void> {
  checkNoCycle([{ id: task.id, prerequisites }, ...(await tasksIn(tx, task.room)).filter(({ id }) => id !== task.id)]);
  await checkOrder(
    tx,
    task.room,
    prerequisites.filter((id) => !task.prerequisites.includes(id)),
  );
  await setPrerequisites(tx, task, prerequisites);
}

async function apply(tx: Tx, acting: Acting, before: Task, wanted: Task): Promise<Omit<Edited, 'movedFrom'>> {
  const fields = changedFields(before, wanted);
  if (fields.length === 0) return { task: before, changes: [], hasUnclaimed: false };
  const { title, description, resources, assignee, prerequisites } = wanted;
  const { by } = acting;
  if (fields.includes('after')) await reorder(tx, before, prerequisites);
  const changes = fields.map((name) => `${name}: ${FIELDS[name].words(wanted) || 'none'}`);
  const news = `${actorName(by)} has edited ${named(before)}. It now has ${changes.join('; ')}.`;
  const hasUnclaimed = before.state === 'taken' && patternsOf(wanted).some((one) => !patternsOf(before).includes(one));
  await freeClaimsOf(tx, before, patternsOf(wanted));
  // It may no longer be ready, or be for another. If it still is for the same agent, it is offered anew.
  const endsOffer = fields.some((name) => name !== 'title' && name !== 'note');
  const offered = endsOffer ? await withdrawOffer(tx, before, by, news) : before;
  const told = offered.holderKey ?? offered.offeredTo;
  if (told !== null && told !== by.key) {
    await addNote(tx, before.room, told, news);
    // A note of its own, since it is taken back if the task ends before it is seen.
    if (hasUnclaimed) {
      await deleteUnseenNote(tx, before.room, told, howToClaim(before));
      await addNote(tx, before.room, told, howToClaim(before));
    }
  }
  const task = await updateTask(
    tx,
    { ...offered, prerequisites },
    {
      title,
      description,
      resources,
      assignee,
      firstTitle: before.firstTitle ?? (title === before.title ? null : before.title),
      ...withEvent(before, { at: tx.now, by: by.name, what: 'edited', fields }),
    },
  );
  return { task, changes, hasUnclaimed };
}

/** With `to`, the person takes a task from its holder, and it is offered to the other agent. */
export async function editTask(actor: Actor, { id, ...given }: Edit): Promise<Edited> {
  if (id === undefined) throw new BadInput('id is missing.', 'Name the task to edit, such as T3.', { argument: 'id' });
  const { title, note, after, resources, to } = given;
  if (EDITABLE.every((name) => given[name] === undefined))
    throw new BadInput('Nothing to change was given.', 'Give any of title, note, after, resources and to.');
  const fields = {
    ...(title !== undefined && { title: checkTitle(title) }),
    ...(note !== undefined && { description: checkNote(note) ?? null }),
    ...(after && { prerequisites: checkPrerequisites(after) }),
  };
  const resourcesAt = resources && (await readResources(actor, resources));
  const evidence = to === undefined ? null : await evidenceFor(actor, id, 'any').then((found) => found.evidence);
  return changeTasks(actor, async (tx, acting) => {
    const task = await requireTask(tx, acting.room.key, id);
    if (!isUnfinished(task))
      throw new Refusal('conflict', `${named(task)} is ${task.state} already.`, 'The person can reopen it first.');
    const assignee = to === undefined ? task.assignee : await assigneeNamed(tx, task.room, to);
    const isMove = to !== undefined && task.state === 'taken' && assignee !== null && assignee !== task.holder;
    if (isMove || assignee !== task.assignee) checkMayAssign(task, acting, isMove);
    if (isMove) checkVersion(task, given);
    const before = isMove ? await reopen(tx, task, acting, evidence, `has given ${assignee}`) : task;
    const wanted = { ...before, ...fields, assignee, resources: resourcesAt?.(acting.place) ?? before.resources };
    return { ...(await apply(tx, acting, before, wanted)), movedFrom: isMove ? task.holder : null };
  });
}

/** Unlike an edit, it never takes a task from its holder. Without `to`, the task is for anyone. */
export function assignTask(actor: Actor, id: number, to: string | undefined): Promise<Task> {
  return changeTasks(actor, async (tx, acting) => {
    const task = await requireTask(tx, acting.room.key, id);
    const assignee = await assigneeNamed(tx, task.room, to);
    if (task.state !== 'open')
      throw new Refusal(
        'conflict',
        `${taskId(task)} is ${task.state}, and only an open task can be assigned.`,
        task.state === 'taken' ? 'To take it from its holder, edit it.' : 'Reopen it first.',
      );
    return (await apply(tx, acting, task, { ...task, assignee })).task;
  });
}
