// The ends of a task: done, dropped or cancelled. An agent can end only its own, and the person any.

import { BadInput, Refusal } from '../../base/errors.js';
import { groupBy } from '../../base/lists.js';
import { claimsIn, deleteClaim } from '../../store/claims.js';
import { PERSON } from '../../store/mail.js';
import { membersOf } from '../../store/members.js';
import { addNote, deleteUnseenNote } from '../../store/notes.js';
import type { Tx } from '../../store/store.js';
import {
  countUnfinished,
  type Evidence,
  pruneFinishedTasks,
  type Task,
  takenTasks,
  tasksIn,
  updateTask,
} from '../../store/tasks.js';
import type { Acting, Actor } from '../actor.js';
import { advanceLine } from '../claims/line.js';
import { checkNote, LIMITS } from '../limits.js';
import { asRecipient } from '../messages/addressing.js';
import type { Recipient } from '../messages/posting.js';
import { checkTaskLimit } from './adding.js';
import { gatherEvidence, workplaceOf } from './evidence.js';
import { withEvent } from './history.js';
import { isHeldBy, isUnfinished, NOT_OFFERED, reopenAbandoned, reopening, requireTask, versionOf } from './holding.js';
import { mailFromSystem, withdrawOffer } from './offers.js';
import { unmetAmong } from './order.js';
import { changeTasks } from './settling.js';
import { andNote, describeResult, howToClaim, named, taskId, taskIds } from './wording.js';

export interface Ending {
  /** An agent that holds one task need not name it. */
  id?: number | undefined;
  note?: string | undefined;
  /** As the caller last saw it. If it has changed since, the request is refused. */
  version?: string | undefined;
}

async function onlyTaskOf(tx: Tx, { room, by }: Acting): Promise<Task> {
  const [task, ...more] = (await takenTasks(tx, room.key)).filter((one) => isHeldBy(one, by));
  if (task && more.length === 0) return task;
  const fix = task
    ? `Name one of yours: ${taskIds([task, ...more].map(({ id }) => id))}.`
    : 'You hold no task in this room.';
  throw new BadInput('id is missing.', fix, { argument: 'id' });
}

type Purpose = 'to end' | 'to reopen' | 'any';

/** The task, if the caller may have it for that purpose. */
async function chosen(tx: Tx, acting: Acting, id: number | undefined, purpose: Purpose = 'to end'): Promise<Task> {
  const task = id === undefined ? await onlyTaskOf(tx, acting) : await requireTask(tx, acting.room.key, id);
  const { state, holder } = task;
  if (purpose === 'any') return task;
  if (acting.by.key === PERSON ? purpose === 'to reopen' || isUnfinished(task) : isHeldBy(task, acting.by)) return task;
  if (!isUnfinished(task)) throw new Refusal('conflict', `${named(task)} is ${state} already.`, 'Nothing was changed.');
  throw state === 'taken'
    ? new Refusal('not-allowed', `${named(task)} is ${holder}'s task.`, `Only ${holder} or the person can end it.`)
    : new Refusal('conflict', `${named(task)} is open, and nobody holds it.`, 'Take it first.');
}

export function checkVersion(task: Task, { version = versionOf(task) }: Ending): void {
  if (version !== versionOf(task))
    throw new Refusal(
      'conflict',
      `${named(task)} has changed meanwhile, and is now ${task.state}.`,
      'Nothing was changed.',
    );
}

/** Frees what was claimed with a task, apart from the patterns in `kept` and what another task of its holder needs. */
export async function freeClaimsOf(tx: Tx, task: Task, kept: string[] = []): Promise<void> {
  const { room, holderKey } = task;
  if (task.state !== 'taken') return;
  const [claims, taken] = await Promise.all([claimsIn(tx, room), takenTasks(tx, room)]);
  const lists = ({ resources }: Task, pattern: string): boolean => resources.some((one) => one.pattern === pattern);
  const others = taken.filter((other) => other.id !== task.id && other.holderKey === holderKey);
  const isNeeded = (pattern: string): boolean =>
    kept.includes(pattern) || others.some((other) => lists(other, pattern));
  for (const claim of claims)
    if (claim.agent === holderKey && lists(task, claim.pattern) && !isNeeded(claim.pattern))
      await deleteClaim(tx, claim);
  await advanceLine(tx, room);
}

/** Ends a task's claims and its offer. If the person ends it, the holder or whoever was offered it is told. */
export async function letGo(
  tx: Tx,
  task: Task,
  { by }: Pick<Acting, 'by'>,
  what: string,
  note?: string,
): Promise<void> {
  const { room, holderKey } = task;
  const news = `The person ${what} ${named(task)}`;
  await withdrawOffer(tx, task, by, `${news}.${andNote(note)}`);
  await freeClaimsOf(tx, task);
  if (holderKey !== null) await deleteUnseenNote(tx, room, holderKey, howToClaim(task));
  if (task.state === 'taken' && holderKey !== null && by.key !== holderKey)
    await addNote(
      tx,
      room,
      holderKey,
      `${news}, so it and its claims are no longer yours. Stop work on it.${andNote(note)}`,
    );
}

/** The session that added a task, unless that is the one that acts, or has been replaced. */
async function authorToTell(
  tx: Tx,
  { room, authorKey, authorSession }: Task,
  { by }: Acting,
): Promise<Recipient | undefined> {
  return (await membersOf(tx, room))
    .map(asRecipient)
    .find(({ key, session }) => key === authorKey && session === authorSession && key !== by.key);
}

async function tellAuthor(tx: Tx, task: Task, acting: Acting, text: string): Promise<void> {
  const author = await authorToTell(tx, task, acting);
  if (!author) return;
  if ((await countUnfinished(tx, task.room, author.key)) > 0) await addNote(tx, task.room, author.key, text);
  else await mailFromSystem(tx, task.room, author, `${text}\nThat was the last of the tasks that you added.`);
}

export async function evidenceFor(
  actor: Actor,
  id: number | undefined,
  purpose: Purpose,
): Promise<{ id: number; evidence: Evidence | null }> {
  const { task, workplace } = await actor.write(async (tx, acting) => {
    await reopenAbandoned(tx, acting.room.key);
    const task = await chosen(tx, acting, id, purpose);
    return { task, workplace: await workplaceOf(tx, task, actor.context.settings) };
  });
  return { id: task.id, evidence: await gatherEvidence(actor.context, workplace) };
}

export async function finishTask(actor: Actor, ending: Ending): Promise<Task> {
  const note = checkNote(ending.note);
  const { id, evidence } = await evidenceFor(actor, ending.id, 'to end');
  return changeTasks(actor, async (tx, acting) => {
    const task = await chosen(tx, acting, id);
    checkVersion(task, ending);
    await letGo(tx, task, acting, 'has marked as done', note);
    const holder = task.holder ?? acting.by.name;
    const done = await updateTask(tx, task, {
      ...NOT_OFFERED,
      ...withEvent(task, { at: tx.now, by: acting.by.name, what: 'done', note }),
      state: 'done',
      holder,
      note: note ?? null,
      evidence,
      finishedAt: tx.now,
    });
    await tellAuthor(tx, done, acting, describeResult(done));
    await pruneFinishedTasks(tx, task.room, LIMITS.tasks);
    return done;
  });
}

/** A task that was done no longer is, which concerns those that came after it. */
async function tellFollowers(tx: Tx, first: Task, { by }: Acting, note: string | undefined): Promise<void> {
  for (const task of (await tasksIn(tx, first.room)).filter(({ prerequisites }) => prerequisites.includes(first.id))) {
    const news = `The person has reopened ${named(first)}, which ${named(task)} comes after.${andNote(note)}`;
    if (task.state === 'open') await withdrawOffer(tx, task, by, news);
    if (task.state === 'taken' && task.holderKey !== null)
      await addNote(
        tx,
        task.room,
        task.holderKey,
        `${news} ${taskId(task)} is still yours, but what it builds on may change.`,
      );
  }
}

/** `found` is the evidence of a task that is taken. `what` is how its holder is told of it. */
export async function reopen(
  tx: Tx,
  task: Task,
  acting: Acting,
  found: Evidence | null,
  what: string,
  note?: string,
): Promise<Task> {
  const { by } = acting;
  await letGo(tx, task, acting, what, note);
  const ending = by.key === PERSON ? 'reopened' : 'dropped';
  const evidence = task.state === 'taken' ? found : task.evidence;
  const open = await updateTask(tx, task, {
    ...reopening(task, ending, evidence),
    ...withEvent(task, {
      at: tx.now,
      by: by.name,
      what: ending,
      note,
      holder: task.holder ?? undefined,
      evidence: evidence ?? undefined,
    }),
    note: note ?? (ending === 'reopened' ? task.note : null),
    droppedBy: ending === 'dropped' ? [...new Set([...task.droppedBy, by.session])] : task.droppedBy,
  });
  if (task.state === 'done') await tellFollowers(tx, task, acting, note);
  if (!isUnfinished(task)) await checkTaskLimit(tx, task.room);
  return open;
}

/** The person can also reopen a task that is done or cancelled. */
export async function dropTask(actor: Actor, ending: Ending): Promise<Task> {
  const note = checkNote(ending.note);
  const { id, evidence } = await evidenceFor(actor, ending.id, 'to reopen');
  return changeTasks(actor, async (tx, acting) => {
    const task = await chosen(tx, acting, id, 'to reopen');
    if (task.state === 'open') throw new Refusal('conflict', `${named(task)} is open already.`, 'Nothing was changed.');
    checkVersion(task, ending);
    return reopen(tx, task, acting, evidence, 'has reopened', note);
  });
}

/** `stranded` are the tasks that came after it. */
export async function cancelTask(person: Actor, ending: Ending): Promise<{ task: Task; stranded: Task[] }> {
  const note = checkNote(ending.note);
  const { id, evidence } = await evidenceFor(person, ending.id, 'to end');
  return changeTasks(person, async (tx, acting) => {
    const before = await chosen(tx, acting, id);
    checkVersion(before, ending);
    await letGo(tx, before, acting, 'has cancelled', note);
    const task = await updateTask(tx, before, {
      ...reopening(before, 'reopened', evidence),
      ...withEvent(before, {
        at: tx.now,
        by: acting.by.name,
        what: 'cancelled',
        note,
        holder: before.holder ?? undefined,
        evidence: evidence ?? undefined,
      }),
      state: 'cancelled',
      note: note ?? null,
      finishedAt: tx.now,
    });
    const news = `The person has cancelled ${named(task)}.${andNote(note)}`;
    const all = await tasksIn(tx, task.room);
    const unmet = unmetAmong(all);
    const stranded = all.filter(({ id }) => unmet(id).cancelled.includes(task.id));
    const byAuthor = groupBy(stranded, ({ authorKey }) => authorKey);
    for (const tasks of byAuthor.values()) {
      const author = await authorToTell(tx, tasks[0], acting);
      const text = `${news}\nThese tasks of yours come after it, and cannot start now: ${taskIds(tasks.map(({ id }) => id))}. If they can do without it, edit their "after".`;
      if (author) await mailFromSystem(tx, task.room, author, text);
    }
    if (!byAuthor.has(task.authorKey)) await tellAuthor(tx, task, acting, news);
    await pruneFinishedTasks(tx, task.room, LIMITS.tasks);
    return { task, stranded };
  });
}
