// Telling one agent, and no other, that a task is ready.

import { MINUTE } from '../../base/clock.js';
import { quoted } from '../../base/text.js';
import type { Agent } from '../../store/agents.js';
import { PERSON, setSeen } from '../../store/mail.js';
import { membersOf } from '../../store/members.js';
import { addNote } from '../../store/notes.js';
import type { ChatRoom } from '../../store/rooms.js';
import type { Tx } from '../../store/store.js';
import { dueTasksToOffer, getTask, type Task, updateTask } from '../../store/tasks.js';
import { type AgentsWait, deleteWaitsOf, insertWait, seekersIn } from '../../store/waits.js';
import { livingIn } from '../agents/presence.js';
import { mayBeWoken, reachOf, ringBell } from '../agents/wakes.js';
import { liveClaims } from '../claims/claiming.js';
import type { Compare } from '../claims/comparing.js';
import { scoped } from '../claims/scoped.js';
import { asRecipient, THE_PERSON } from '../messages/addressing.js';
import { notice, post, type Recipient } from '../messages/posting.js';
import { isStillWaiting, waitingFor } from '../rooms/changes.js';
import { scopeOf } from '../rooms/scope.js';
import { NOT_OFFERED } from './holding.js';
import { describeResult, named, taskId } from './wording.js';

/** An offer that is not taken up in this time goes to the next agent that has asked. */
const OFFER_LASTS = 10 * MINUTE;
/** `take` gives them all. */
const MOST_RESULTS = 3;

/** Returns the message's number. */
export async function mailFromSystem(tx: Tx, room: number, recipient: Recipient, content: string): Promise<number> {
  const { id } = await post(tx, room, { ...notice(tx, content), to: [recipient.name] }, [recipient]);
  const agent = (await livingIn(tx, room)).find(({ key }) => key === recipient.key);
  if (agent && mayBeWoken(agent)) ringBell(tx, agent);
  return id;
}

export async function prerequisitesOf(tx: Tx, { room, prerequisites }: Task): Promise<Task[]> {
  return (await Promise.all(prerequisites.map((id) => getTask(tx, room, id)))).filter((task) => task !== undefined);
}

async function sendOffer(tx: Tx, task: Task, recipient: Recipient): Promise<number> {
  const how =
    recipient.key === PERSON
      ? `When it is done: agent-messaging task done ${taskId(task)}`
      : `Take it with task (action: "take", id: "${taskId(task)}").`;
  const lines = [
    `${named(task)}, added by ${task.author}, is ready${task.assignee ? ' for you' : ''}. ${how}`,
    ...(task.description && recipient.key === PERSON ? [`Note: ${quoted(task.description)}`] : []),
    ...(await prerequisitesOf(tx, task)).slice(-MOST_RESULTS).map(describeResult),
  ];
  return mailFromSystem(tx, task.room, recipient, lines.join('\n'));
}

/** Takes back the mail that offers a task, and tells its recipient why. One that had asked for any task is in line again. */
export async function withdrawOffer(tx: Tx, task: Task, by: Pick<Agent, 'key'>, news: string): Promise<Task> {
  const { room, offeredTo: agent, offerId, assignee } = task;
  if (agent === null) return task;
  if (offerId !== null) await setSeen(tx, room, offerId, agent, tx.now);
  const isMember = (await membersOf(tx, room)).some((member) => member.agent === agent);
  if (isMember && agent !== by.key)
    await addNote(tx, room, agent, `${news} The earlier offer of ${taskId(task)} no longer holds.`);
  const isThere = assignee === null && (await livingIn(tx, room)).some(({ key }) => key === agent);
  if (isThere && !(await seekersIn(tx, room)).some((seeker) => seeker.agent === agent))
    await insertWait(tx, { kind: 'task', room, agent, task: null, ...waitingFor(0, tx.now, undefined) });
  return updateTask(tx, task, NOT_OFFERED);
}

type Asker = AgentsWait & { who: Agent; isWaiting: boolean };

/** First those who are in a call that waits, and last those whom mail would not reach now. */
function rank({ who, isWaiting }: Asker): number {
  return isWaiting ? 0 : who.trouble || reachOf(who) === 'idle' ? 2 : 1;
}

function askersAmong(seekers: AgentsWait[], present: Agent[], now: number): Asker[] {
  return seekers
    .flatMap((seeker) => {
      const who = present.find(({ key }) => key === seeker.agent);
      return who ? { ...seeker, who, isWaiting: isStillWaiting(seeker, now) } : [];
    })
    .sort((a, b) => rank(a) - rank(b));
}

/** Offers each ready task that nobody has been told of. `actor` is the key of the caller, who needs no mail. */
export async function makeOffers(tx: Tx, room: ChatRoom, compare: Compare, actor?: number): Promise<void> {
  const seekers = await seekersIn(tx, room.key);
  const due = await dueTasksToOffer(tx, room.key, seekers.length > 0);
  if (due.length === 0) return;
  const [present, members, scope] = await Promise.all([
    livingIn(tx, room.key),
    membersOf(tx, room.key),
    scopeOf(tx, room),
  ]);
  const claims = await liveClaims(tx, scope);
  const everyone = [THE_PERSON, ...members.map(asRecipient)];
  const askers = new Set(
    askersAmong(seekers, present, tx.now).filter(({ agent, isWaiting }) => isWaiting || agent !== actor),
  );
  const isOffered = ({ offeredTo, offeredAt }: Task): boolean =>
    present.some(({ key }) => key === offeredTo) && tx.now - (offeredAt ?? 0) < OFFER_LASTS;
  const resourcesOf = (task: Task) => task.resources.map((resource) => scoped(scope, resource));
  /** Of two tasks with the same file, only one can be taken. */
  const promised = due.filter(isOffered).flatMap(resourcesOf);

  for (const task of due.filter((one) => !isOffered(one))) {
    const { assignee, id } = task;
    const willing = [...askers].filter(
      ({ task: wanted, who }) =>
        (wanted === null ? !task.droppedBy.includes(who.session) : wanted === id) &&
        (assignee ?? who.name) === who.name,
    );
    const candidates = assignee
      ? everyone.filter(({ name }) => name === assignee)
      : willing.flatMap(({ agent }) => everyone.filter(({ key }) => key === agent));
    const resources = resourcesOf(task);
    if (candidates.length === 0 || compare(promised, resources).length > 0) continue;
    const inTheWay = compare(claims, resources);
    const recipient = candidates.find(({ key }) => inTheWay.every(({ stored }) => stored.agent === key));
    if (!recipient) continue;
    const asker = willing.find(({ agent }) => agent === recipient.key);
    if (recipient.active && recipient.key !== PERSON) promised.push(...resources);
    if (asker) askers.delete(asker);
    // A call that waits takes the task by itself.
    if (asker?.isWaiting) continue;
    if (asker) await deleteWaitsOf(tx, 'task', room.key, asker.agent);
    const offerId = recipient.key === actor ? null : await sendOffer(tx, task, recipient);
    await updateTask(tx, task, { offeredTo: recipient.key, offeredAt: tx.now, offerId });
  }
}
