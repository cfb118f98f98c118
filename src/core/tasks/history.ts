// What has happened to a task since it was added.

import type { Task, TaskEvent } from '../../store/tasks.js';
import { LIMITS } from '../limits.js';
import { HUMAN } from '../messages/names.js';

/** A task from a store or a room file without histories may still have a note, which its next ending would replace. */
export function historyOf({ history, note, state, holder, earlier, finishedAt, createdAt }: Task): TaskEvent[] {
  if (history.length > 0 || note === null) return history;
  const at = finishedAt ?? createdAt;
  if (state === 'done' || state === 'cancelled') return [{ at, by: holder ?? HUMAN, what: state, note }];
  return [
    earlier?.ending === 'dropped'
      ? { at, by: earlier.name, what: 'dropped', note }
      : { at, by: HUMAN, what: 'reopened', note },
  ];
}

/** The change that records an event. */
export function withEvent(task: Task, event: TaskEvent): Pick<Task, 'history'> {
  return { history: [...historyOf(task), event].slice(-LIMITS.taskEvents) };
}
