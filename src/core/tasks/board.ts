// A room's tasks as a reader sees them: what is ready, and what holds up the rest.

import { someLabels } from '../../base/lists.js';
import { quoted, shortened, visible } from '../../base/text.js';
import type { Resource } from '../../store/claims.js';
import { PERSON } from '../../store/mail.js';
import type { ChatRoom } from '../../store/rooms.js';
import type { Tx } from '../../store/store.js';
import { type Task, tasksIn } from '../../store/tasks.js';
import { livingIn } from '../agents/presence.js';
import { Comparer } from '../claims/comparing.js';
import { hasLapsed, lapsedHolders } from '../claims/lapsing.js';
import { claimsInScope, type ScopedClaim, scoped } from '../claims/scoped.js';
import type { Connection } from '../connection.js';
import { HUMAN } from '../messages/names.js';
import type { Place } from '../rooms/places.js';
import { type Scope, scopeOf } from '../rooms/scope.js';
import { abandonedAmong, reopening } from './holding.js';
import { type Unmet, unmetAmong } from './order.js';
import { taskIds } from './wording.js';

export interface ListedTask extends Task, Unmet {
  ready: boolean;
  /** Its resources, as the reader can pass them back. */
  labels: string[];
  /** Its prerequisites. One that is no longer kept counts as done. */
  order: Pick<Task, 'id' | 'state'>[];
  /** A claim that is in its way, if nothing else is. */
  blocker: { label: string; holder: string } | undefined;
  assigneeIsAway: boolean;
  /** It is taken, and reopens soon unless its holder comes back. */
  holderIsAway: boolean;
}

export const COLUMNS = ['ready', 'waiting', 'taken', 'done', 'cancelled'] as const;

export function columnOf({ state, ready }: ListedTask): (typeof COLUMNS)[number] {
  return state === 'open' ? (ready ? 'ready' : 'waiting') : state;
}

/** Why a task waits for the person, if it does. */
export function whyItWaits(task: ListedTask): string | undefined {
  const { state, cancelled, ready, assignee, assigneeIsAway, earlier, note } = task;
  if (cancelled.length > 0 || (ready && (assigneeIsAway || assignee === HUMAN))) return describeStanding(task);
  if (state !== 'open' || assignee !== null || earlier?.ending !== 'dropped') return undefined;
  return `dropped by ${visible(earlier.name)}${note ? `: ${quoted(shortened(note, 200))}` : ''}`;
}

export function describeStanding(task: ListedTask): string {
  const { state, holder, assignee, pending, cancelled, blocker } = task;
  if (state !== 'open')
    return holder ? `${state} by ${visible(holder)}${task.holderIsAway ? ', who is away' : ''}` : state;
  const standing =
    cancelled.length > 0
      ? `cannot start: it comes after ${taskIds(cancelled)}, which was cancelled`
      : pending.length > 0
        ? `waiting for ${taskIds(pending)}`
        : blocker
          ? `waiting for ${blocker.holder}'s claim on ${someLabels([blocker])}`
          : 'ready';
  return assignee ? `${standing}, for ${visible(assignee)}${task.assigneeIsAway ? ', who is away' : ''}` : standing;
}

/** All that a listing needs from the store. */
export interface Board {
  tasks: Task[];
  scope: Scope;
  claims: ScopedClaim[];
  present: string[];
}

/** Undefined if the room has no tasks, which costs one query. */
export async function readBoard(tx: Tx, room: ChatRoom, place?: Place): Promise<Board | undefined> {
  const stored = await tasksIn(tx, room.key);
  if (stored.length === 0) return undefined;
  const [abandoned, scope, lapsed, present] = await Promise.all([
    abandonedAmong(tx, stored),
    scopeOf(tx, room, place),
    lapsedHolders(tx),
    livingIn(tx, room.key),
  ]);
  return {
    tasks: stored.map((task) => (abandoned.includes(task) ? { ...task, ...reopening(task, 'left') } : task)),
    scope,
    claims: (await claimsInScope(tx, scope)).filter(({ stored }) => !hasLapsed(stored, lapsed)),
    present: [HUMAN, ...present.map(({ name }) => name)],
  };
}

/** Call it outside any transaction, since it compares resources. A claim is not in the way of whoever would take the task. */
export async function listBoard(board: Board | undefined, reader?: string): Promise<ListedTask[]> {
  if (!board) return [];
  const { tasks, scope, claims, present } = board;
  const unmet = unmetAmong(tasks);
  const states = new Map(tasks.map(({ id, state }) => [id, state]));
  const comparer = new Comparer();
  async function blockerOf({ assignee }: Task, resources: Resource[]): Promise<ListedTask['blocker']> {
    const others = claims.filter(({ stored }) => stored.agent === PERSON || stored.holder !== (assignee ?? reader));
    const [claim] = await comparer.run(async (compare) => compare(others, resources));
    return claim && { label: claim.label, holder: claim.stored.holder };
  }
  const listed: ListedTask[] = [];
  for (const task of tasks) {
    const resources = task.resources.map((resource) => scoped(scope, resource));
    const { pending, cancelled } = unmet(task.id);
    const isDue = task.state === 'open' && pending.length + cancelled.length === 0;
    const blocker = isDue && resources.length > 0 ? await blockerOf(task, resources) : undefined;
    listed.push({
      ...task,
      ready: isDue && !blocker,
      labels: resources.map(({ label }) => label),
      pending,
      cancelled,
      order: task.prerequisites.map((id) => ({ id, state: states.get(id) ?? 'done' })),
      blocker,
      holderIsAway: task.state === 'taken' && !present.includes(task.holder ?? ''),
      assigneeIsAway: task.assignee !== null && !present.includes(task.assignee),
    });
  }
  return listed;
}

export async function tasksForAgent(
  connection: Connection,
  projectPath: string | undefined,
): Promise<{ room: number | undefined; tasks: ListedTask[] }> {
  const { room, board } = await connection.read(projectPath, async (tx, { room, place }) => ({
    room: room?.key,
    board: room && (await readBoard(tx, room, place)),
  }));
  return { room, tasks: await listBoard(board, connection.agent?.name) };
}
