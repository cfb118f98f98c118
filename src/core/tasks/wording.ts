// The words for tasks that mail, notes and results share.

import { someLabels } from '../../base/lists.js';
import { excerpt, quoted, visible } from '../../base/text.js';
import { PERSON } from '../../store/mail.js';
import type { Evidence, Task } from '../../store/tasks.js';

export const taskId = ({ id }: Pick<Task, 'id'>): string => `T${id}`;

export const taskIds = (ids: number[]): string => ids.map((id) => taskId({ id })).join(', ');

export const named = (task: Task): string => `${taskId(task)} ${quoted(task.title)}`;

/** The start of a sentence about what someone did. */
export const actorName = ({ key, name }: { key: number; name: string }): string =>
  key === PERSON ? 'The person' : visible(name);

/** The end of a sentence about a task. */
export const andNote = (note: string | null | undefined): string => (note ? ` Note: ${quoted(note)}` : '');

export const howToClaim = (task: Task): string =>
  `To claim the new resources of ${taskId(task)}, take it again with task (action: "take", id: "${taskId(task)}").`;

export const shortCommit = (commit: string): string => commit.slice(0, 10);

export function describeEvidence({ branch, commit, files, uncommitted, directory }: Evidence): string {
  return [
    branch && `branch ${excerpt(branch, 100)}`,
    commit ? `commit ${shortCommit(commit)}` : 'no commit',
    files.length > 0 ? `changed: ${someLabels(files, 10)}` : 'no file changed',
    uncommitted && `not all of it is committed, in ${visible(directory)}`,
  ]
    .filter(Boolean)
    .join('; ');
}

/** What whoever builds on a finished task needs to know. */
export function describeResult(task: Task): string {
  const { holder, note, evidence } = task;
  const by = holder ? ` by ${visible(holder)}` : '';
  return `${named(task)} was done${by}${evidence ? ` (${describeEvidence(evidence)})` : ''}.${andNote(note)}`;
}
