// Which tasks come after which.

import { Refusal } from '../../base/errors.js';
import type { Task } from '../../store/tasks.js';
import { taskId } from './wording.js';

export interface Unmet {
  /** An open task's prerequisites that are open or taken. */
  pending: number[];
  /** The cancelled tasks that it comes after, directly or not. */
  cancelled: number[];
}

/** Gives what holds up each open task. */
export function unmetAmong(tasks: Task[]): (id: number) => Unmet {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const stateOf = (id: number): Task['state'] | undefined => byId.get(id)?.state;
  const known = new Map<number, Unmet>();
  function find(id: number): Unmet {
    const firsts = stateOf(id) === 'open' ? (byId.get(id)?.prerequisites ?? []) : [];
    const cancelled = firsts.flatMap((first) => (stateOf(first) === 'cancelled' ? first : unmet(first).cancelled));
    const pending = firsts.filter((first) => stateOf(first) === 'open' || stateOf(first) === 'taken');
    return { pending, cancelled: [...new Set(cancelled)] };
  }
  function unmet(id: number): Unmet {
    const found = known.get(id) ?? find(id);
    known.set(id, found);
    return found;
  }
  return unmet;
}

type Ordered = Pick<Task, 'id' | 'prerequisites'>;

/** Refuses if any of `tasks` would come after itself. A later entry for an id replaces an earlier one. */
export function checkNoCycle(tasks: Ordered[]): void {
  const firstsOf = new Map(tasks.map(({ id, prerequisites }) => [id, prerequisites]));
  const clear = new Set<number>();
  const path: number[] = [];
  function visit(id: number): void {
    if (clear.has(id)) return;
    if (path.includes(id)) {
      const cycle = [...path.slice(path.indexOf(id)), id].map((one) => taskId({ id: one })).join(' after ');
      throw new Refusal('conflict', `after: That would be a cycle: ${cycle}.`, 'Leave one of these out.', {
        argument: 'after',
      });
    }
    path.push(id);
    for (const first of firstsOf.get(id) ?? []) visit(first);
    path.pop();
    clear.add(id);
  }
  for (const id of firstsOf.keys()) visit(id);
}
