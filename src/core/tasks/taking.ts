import { Refusal } from '../../base/errors.js';
import { someLabels } from '../../base/lists.js';
import { once } from '../../base/once.js';
import { headCommit } from '../../git/head.js';
import { countUnseenMail, setSeen } from '../../store/mail.js';
import type { Tx } from '../../store/store.js';
import { countUnfinished, dueTasksFor, passOffers, type Task, tasksIn, updateTask } from '../../store/tasks.js';
import { deleteWaitsOf, insertWait, seekersIn } from '../../store/waits.js';
import { type ClaimOutcome, claimInVisit, liveClaims } from '../claims/claiming.js';
import { type Compare, Comparer } from '../claims/comparing.js';
import { scoped } from '../claims/scoped.js';
import type { Connection, Visit } from '../connection.js';
import { HUMAN } from '../messages/names.js';
import { keepTrying, waitingFor } from '../rooms/changes.js';
import type { Place } from '../rooms/places.js';
import { scopeOf } from '../rooms/scope.js';
import { withEvent } from './history.js';
import { isHeldBy, NOT_OFFERED, reopenAbandoned, requireTask } from './holding.js';
import { makeOffers, prerequisitesOf, withdrawOffer } from './offers.js';
import { unmetAmong } from './order.js';
import { named, taskId, taskIds } from './wording.js';

export interface TakeRequest {
  id?: number | undefined;
  waitSeconds: number;
  heedMail: boolean;
}

export interface Taken {
  task: Task;
  place: Place;
  /** What was claimed with it, as the taker can pass it back. */
  labels: string[];
  prerequisites: Task[];
  /** The taker's other tasks. */
  alsoHeld: Task[];
}

export interface TakeOutcome {
  room: number;
  taken?: Taken;
  /** Why the task that was named is not ready yet. */
  hindrance?: Refusal | undefined;
  unfinished: number;
  hasMail: boolean;
}

type Granted = Pick<Taken, 'task' | 'labels'>;

const PAGE = 10;

async function claimFor(
  tx: Tx,
  visit: Visit,
  task: Task,
  compare: Compare,
): Promise<Pick<ClaimOutcome, 'granted' | 'resources' | 'blockers' | 'ahead'>> {
  return task.resources.length > 0
    ? claimInVisit(tx, visit, task.resources, `${taskId(task)}: ${task.title}`, compare)
    : { granted: true, resources: [], blockers: [], ahead: [] };
}

async function findOldest(tx: Tx, visit: Visit, compare: Compare): Promise<Granted | undefined> {
  const { agent, room, place } = visit;
  // Once a task has been refused, the claims are read once, and the tasks in their way are passed over in memory.
  let hasFailed = false;
  const others = once(async () => {
    const scope = await scopeOf(tx, room, place);
    return { scope, claims: (await liveClaims(tx, scope)).filter(({ stored }) => stored.agent !== agent.key) };
  });
  async function isClaimed({ resources }: Task): Promise<boolean> {
    const { scope, claims } = await others();
    return (
      compare(
        claims,
        resources.map((resource) => scoped(scope, resource)),
      ).length > 0
    );
  }
  for (let page = await dueTasksFor(tx, room.key, agent, 0, 1); page.length > 0; ) {
    for (const task of page) {
      if (hasFailed && (await isClaimed(task))) continue;
      const { granted, resources } = await claimFor(tx, visit, task, compare);
      if (granted) return { task, labels: resources.map(({ label }) => label) };
      hasFailed = true;
    }
    page = await dueTasksFor(tx, room.key, agent, page.at(-1)?.id ?? 0, PAGE * page.length);
  }
  return undefined;
}

/** Throws if waiting for the task would be in vain. */
function checkTakeable(task: Task, { agent, present }: Visit, cancelled: number[]): void {
  const { state, holder, assignee } = task;
  const refuse = (problem: string, fix = 'Take without an id for the next one that is ready.'): never => {
    throw new Refusal('conflict', `${named(task)} ${problem}.`, fix);
  };
  if (state !== 'open') refuse(state === 'taken' ? `is taken by ${holder}` : `is ${state}`);
  if (
    assignee !== null &&
    assignee !== agent.name &&
    (assignee === HUMAN || present.some(({ name }) => name === assignee))
  )
    refuse(`is for ${assignee}`);
  if (cancelled.length > 0)
    refuse(
      `comes after ${taskIds(cancelled)}, which was cancelled, so it cannot start`,
      'Ask the person to reopen that or to cancel this one, or edit "after" to leave it out.',
    );
}

async function findNamed(tx: Tx, visit: Visit, id: number, compare: Compare): Promise<Granted | Refusal> {
  const task = await requireTask(tx, visit.room.key, id);
  const notReady = (why: string): Refusal =>
    new Refusal(
      'conflict',
      `${named(task)} is not ready: ${why}.`,
      'Wait for it, or take without an id for the next one that is.',
    );
  // Its holder may take it again, for claims that have lapsed or a result that was lost.
  if (!isHeldBy(task, visit.agent)) {
    const { pending, cancelled } = unmetAmong(task.prerequisites.length > 0 ? await tasksIn(tx, task.room) : [])(id);
    checkTakeable(task, visit, cancelled);
    if (pending.length > 0) return notReady(`it comes after ${taskIds(pending)}`);
  }
  const { granted, resources, blockers, ahead } = await claimFor(tx, visit, task, compare);
  if (granted) return { task, labels: resources.map(({ label }) => label) };
  const [blocker] = blockers;
  return notReady(
    blocker
      ? `${blocker.stored.holder} has claimed ${someLabels([blocker])}`
      : `its resources go first to ${ahead.join(', ')}`,
  );
}

async function hold(tx: Tx, { agent, room, place }: Visit, task: Task): Promise<Task> {
  await deleteWaitsOf(tx, 'task', room.key, agent.key);
  if (isHeldBy(task, agent)) return task;
  // It need not be told to take what it has taken.
  if (task.offeredTo === agent.key && task.offerId !== null)
    await setSeen(tx, room.key, task.offerId, agent.key, tx.now);
  if (task.assignee !== null) await withdrawOffer(tx, task, agent, `${agent.name} has taken ${named(task)}.`);
  // Whoever was told of this task will come for it, and can have the one that the taker was told of.
  await passOffers(
    tx,
    room.key,
    agent.key,
    task.offeredTo === agent.key || task.assignee !== null ? NOT_OFFERED : task,
  );
  return updateTask(tx, task, {
    ...NOT_OFFERED,
    ...withEvent(task, { at: tx.now, by: agent.name, what: 'taken' }),
    state: 'taken',
    holder: agent.name,
    holderKey: agent.key,
    holderSession: agent.session,
    takenAt: tx.now,
    base: (place.checkout && !place.remote && headCommit(place.checkout)) || null,
  });
}

async function recordSeeking(tx: Tx, { agent, room }: Visit, wanted: number | null, msLeft: number): Promise<void> {
  const before = (await seekersIn(tx, room.key)).find((seeker) => seeker.agent === agent.key);
  if (before) await deleteWaitsOf(tx, 'task', room.key, agent.key);
  await insertWait(tx, {
    kind: 'task',
    room: room.key,
    agent: agent.key,
    task: wanted,
    ...waitingFor(msLeft, tx.now, before),
  });
}

async function tryTake(
  tx: Tx,
  visit: Visit,
  request: TakeRequest,
  compare: Compare,
  msLeft: number,
  mayTake: boolean,
): Promise<TakeOutcome> {
  const { agent, room, place } = visit;
  const { id } = request;
  const held = await reopenAbandoned(tx, room.key);
  const found = !mayTake
    ? undefined
    : await (id === undefined ? findOldest(tx, visit, compare) : findNamed(tx, visit, id, compare));
  let outcome: TakeOutcome = { room: room.key, unfinished: 0, hasMail: false };
  if (found && !(found instanceof Refusal)) {
    const task = await hold(tx, visit, found.task);
    const alsoHeld = held.filter((other) => other.id !== task.id && isHeldBy(other, agent));
    outcome.taken = { ...found, task, place, alsoHeld, prerequisites: await prerequisitesOf(tx, task) };
  } else {
    if (found && request.waitSeconds === 0) throw found;
    const hasMail = request.heedMail && (await countUnseenMail(tx, agent.key)).length > 0;
    outcome = { ...outcome, hindrance: found, hasMail, unfinished: await countUnfinished(tx, room.key) };
    await (mayTake
      ? recordSeeking(tx, visit, id ?? null, hasMail ? 0 : msLeft)
      : deleteWaitsOf(tx, 'task', room.key, agent.key));
  }
  await makeOffers(tx, room, compare, agent.key);
  return outcome;
}

/** Takes the named task or the oldest ready one, and claims its resources in the same transaction. */
export async function takeTask(
  connection: Connection,
  projectPath: string | undefined,
  request: TakeRequest,
  signal: AbortSignal,
): Promise<TakeOutcome> {
  const comparer = new Comparer();
  let waitsIn: number | undefined;
  async function attempt(msLeft: number): Promise<TakeOutcome> {
    const outcome = await comparer.run((compare) =>
      connection.visit(projectPath, (tx, visit) => tryTake(tx, visit, request, compare, msLeft, !signal.aborted)),
    );
    waitsIn = outcome.room;
    return outcome;
  }
  try {
    return await keepTrying(
      connection,
      request.waitSeconds,
      signal,
      attempt,
      ({ taken, hasMail }) => taken !== undefined || hasMail,
    );
  } catch (error) {
    // The task that was waited for has been taken by another, ended or deleted.
    const [room, agent] = [waitsIn, connection.agent];
    if (room !== undefined && agent && error instanceof Refusal && ['conflict', 'not-found'].includes(error.code))
      await connection.store.write((tx) => deleteWaitsOf(tx, 'task', room, agent.key), [room]);
    throw error;
  }
}
