import { groupBy, someLabels } from '../base/lists.js';
import { quoted, shortened, visible } from '../base/text.js';
import { COLUMNS, columnOf, describeStanding, type ListedTask } from '../core/tasks/board.js';
import type { Edited } from '../core/tasks/editing.js';
import type { Groundwork } from '../core/tasks/groundwork.js';
import { historyOf } from '../core/tasks/history.js';
import { isUnfinished } from '../core/tasks/holding.js';
import type { Taken, TakeOutcome } from '../core/tasks/taking.js';
import {
  andNote,
  describeEvidence,
  describeResult,
  howToClaim,
  named,
  shortCommit,
  taskId,
  taskIds,
} from '../core/tasks/wording.js';
import type { Task, TaskEvent } from '../core/types.js';

export function describeTask(task: ListedTask): string {
  const { title, labels, note, evidence } = task;
  const facts = isUnfinished(task)
    ? [labels.length > 0 && `resources: ${someLabels(labels)}`]
    : [
        evidence?.commit && `commit ${shortCommit(evidence.commit)}`,
        evidence?.uncommitted && 'not all committed',
        note && `note: ${quoted(shortened(note, 120))}`,
      ];
  return [`${taskId(task)} (${describeStanding(task)}): ${quoted(title)}`, ...facts].filter(Boolean).join('; ');
}

function describeEvent({ by, what, fields, note }: TaskEvent): string {
  const verb = what === 'left' ? `${visible(by)} left` : `${what} by ${visible(by)}`;
  return `${verb}${fields ? ` (${fields.join(', ')})` : ''}${note ? `: ${quoted(note)}` : ''}`;
}

const lastEnding = (task: Task): TaskEvent | undefined =>
  historyOf(task).findLast(({ what }) => what !== 'taken' && what !== 'edited');

const MOST_NOTES = 3;
const MOST_EVENTS = 8;

/** What was said when it ended before, apart from the last time. */
function describeOlderNotes(task: Task): string[] {
  const older = task.history.filter((event) => event.note && event !== lastEnding(task));
  return older.slice(-MOST_NOTES).map((event) => `Earlier it was ${describeEvent(event)}`);
}

/** What its holders did, apart from the last that gave it up. */
function describeOlderWork({ history }: Task): string[] {
  return history
    .filter(({ holder }) => holder)
    .slice(0, -1)
    .flatMap(({ holder = '', evidence }) =>
      evidence && (evidence.commit || evidence.files.length > 0)
        ? `Earlier ${visible(holder)} worked on it (${describeEvidence(evidence)}).`
        : [],
    )
    .slice(-MOST_NOTES);
}

/** Its words are not its author's alone once another has edited them. */
function andEditors({ history, author }: Task): string {
  const editors = history.filter(
    ({ by, fields }) => by !== author && fields?.some((field) => field === 'title' || field === 'note'),
  );
  return editors.length > 0 ? `, edited by ${visible([...new Set(editors.map(({ by }) => by))].join(', '))}` : '';
}

function describeEarlier(task: Task, evidence = task.earlier?.evidence): string[] {
  const { earlier } = task;
  const reopenedWith = isUnfinished(task) ? andNote(lastEnding(task)?.note) : '';
  if (!earlier) return reopenedWith ? [`The person reopened it.${reopenedWith}`] : [];
  const name = visible(earlier.name);
  const how = {
    left: `${name} had it before, and left`,
    dropped: `${name} had it before, and dropped it`,
    reopened: `${name} had it before${task.state === 'cancelled' ? '' : ', and the person reopened it'}`,
  };
  return [`${how[earlier.ending]}${evidence ? ` (${describeEvidence(evidence)})` : ''}.${reopenedWith}`];
}

export function describeTaskInFull(task: ListedTask): string[] {
  const { description, prerequisites, labels, note, evidence } = task;
  return [
    `${taskId(task)} (${describeStanding(task)}): ${quoted(task.title)}`,
    `Added by ${visible(task.author)}${prerequisites.length > 0 ? `, after ${taskIds(prerequisites)}` : ''}.${andNote(description)}`,
    ...(labels.length > 0 ? [`Resources: ${someLabels(labels, 100)}`] : []),
    ...describeOlderWork(task),
    ...describeEarlier(task),
    ...(note && !isUnfinished(task) ? [`Closing note: ${quoted(note)}`] : []),
    ...(evidence ? [`Evidence: ${describeEvidence(evidence)}`] : []),
    ...(task.history.length > 0 ? [`History: ${task.history.slice(-MOST_EVENTS).map(describeEvent).join('; ')}`] : []),
  ];
}

function countTasks(tasks: ListedTask[]): string {
  const columns = groupBy(tasks, columnOf);
  return COLUMNS.flatMap((column) => (columns.has(column) ? `${columns.get(column)?.length} ${column}` : [])).join(
    ', ',
  );
}

/** The unfinished tasks, then the last few finished ones. */
export function listTasks(tasks: ListedTask[], mostFinished = Infinity): string[] {
  if (tasks.length === 0) return ['This room has no tasks.'];
  const finished = tasks
    .filter((task) => !isUnfinished(task))
    .sort((a, b) => (b.finishedAt ?? 0) - (a.finishedAt ?? 0) || b.id - a.id);
  const shown = [...tasks.filter(isUnfinished), ...finished.slice(0, mostFinished).reverse()];
  return [
    `Tasks: ${countTasks(tasks)}.`,
    ...shown.map(describeTask),
    ...(shown.length < tasks.length ? [`${tasks.length - shown.length} older finished task(s) left out.`] : []),
  ];
}

/** For a roster: the first few that are under way or could be. Nothing when all are finished. */
export function summariseTasks(tasks: ListedTask[], most: number, howToGetAll: string): string[] {
  const unfinished = tasks.filter(isUnfinished);
  if (unfinished.length === 0) return [];
  const urgency = (task: ListedTask): number => ['taken', 'ready', 'waiting'].indexOf(columnOf(task));
  const shown = unfinished.toSorted((a, b) => urgency(a) - urgency(b)).slice(0, most);
  return [
    `Tasks: ${countTasks(tasks)}.${shown.length < unfinished.length ? ` ${howToGetAll}` : ''}`,
    ...shown.sort((a, b) => a.id - b.id).map(describeTask),
  ];
}

export function describeAdded({ task, isNew }: { task: Task; isNew: boolean }): string[] {
  return [
    `Task added: ${taskId(task)}`,
    ...(isNew ? [] : ['The room had this very task already, so there is no second one.']),
  ];
}

export function describeEdited({ task, changes, movedFrom, hasUnclaimed }: Edited, reader?: string): string[] {
  return [
    `Task edited: ${taskId(task)}`,
    ...(changes.length > 0 ? [`It now has ${changes.join('; ')}.`] : movedFrom ? [] : ['It was like that already.']),
    ...(movedFrom ? [`${visible(movedFrom)} is told to stop.`] : []),
    ...(hasUnclaimed && task.holder === reader ? [howToClaim(task)] : []),
  ];
}

export function describeTaken(
  { task, labels, prerequisites, alsoHeld }: Taken,
  { unmerged, leftBehind, earlierEvidence }: Groundwork,
): string[] {
  const missing = (first: Task): string => {
    const { commit, branch } = first.evidence ?? {};
    return unmerged.includes(first) && commit
      ? ` Its commit ${shortCommit(commit)} is not in your branch yet: merge ${branch ? visible(branch) : 'it'} first.`
      : '';
  };
  return [
    `Task taken: ${taskId(task)}`,
    `${quoted(task.title)}, added by ${visible(task.author)}${andEditors(task)}.${andNote(task.description)}`,
    ...(labels.length > 0 ? [`Claimed for it: ${someLabels(labels, 20)}.`] : []),
    ...prerequisites.map((first) => describeResult(first) + missing(first)),
    ...describeOlderNotes(task),
    ...describeOlderWork(task),
    ...describeEarlier(task, earlierEvidence),
    ...(leftBehind.length > 0 ? [`Its unfinished files: ${someLabels(leftBehind, 12)}. Build on them.`] : []),
    ...(alsoHeld.length > 0 ? [`You also hold ${taskIds(alsoHeld.map(({ id }) => id))}.`] : []),
    'When it is finished, call task with action "done" and a note for whoever builds on it.',
  ];
}

export function describeNothingReady({ unfinished, hasMail }: TakeOutcome): string[] {
  const state =
    unfinished === 0
      ? 'None is left to do.'
      : `${unfinished} task(s) are taken, waiting, for others or dropped by you.`;
  return [
    'No task is ready.',
    `${state} ${hasMail ? 'You have mail: deal with it, then take again.' : 'You get mail when one is ready, so do not poll.'}`,
  ];
}

export function describeDone(task: Task, ready: ListedTask[]): string[] {
  return [
    `Task done: ${taskId(task)}`,
    ...(task.resources.length > 0 && task.takenAt !== null ? ['Its resources are free again.'] : []),
    ...(task.evidence ? [`Evidence: ${describeEvidence(task.evidence)}`] : []),
    ...(ready.length > 0 ? [`Ready now: ${someLabels(ready.map(taskId), 10)}.`] : []),
  ];
}

export const describeOwnTasks = (tasks: Task[]): string[] =>
  tasks.slice(0, 3).map((task) => `Your task: ${named(task)}`);

export function describeOpenTasks(tasks: Task[]): string[] {
  const each = tasks.map((task) => `${taskId(task)} ${quoted(shortened(task.title, 50))}`);
  return each.length > 0 ? [`Next in the task tool: ${each.join(', ')}`] : [];
}

/** The end of a sentence about a room's messages. */
export function andPlans(tasks = 0, pins = 0): string {
  const parts = [tasks > 0 && `${tasks} task(s)`, pins > 0 && `${pins} pin(s)`].filter(Boolean);
  return parts.length > 0 ? `, with ${parts.join(' and ')}` : '';
}
