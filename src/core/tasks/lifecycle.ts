import { someNames } from '../../base/text.js';
import { addNote } from '../../store/notes.js';
import type { Tx } from '../../store/store.js';
import { deleteTasksIn, hasTaskFor, tasksHeldBy, tasksIn } from '../../store/tasks.js';
import { deleteWaitsOf, seekersIn, updateWait } from '../../store/waits.js';
import { livingIn } from '../agents/presence.js';
import { isLongGone } from '../claims/lapsing.js';
import { rebase } from '../claims/resources.js';
import type { Lifecycle, Merge } from '../lifecycle.js';
import { THE_PERSON } from '../messages/addressing.js';
import { positionOf } from '../rooms/scope.js';
import { adoptTasks } from './archiving.js';
import { letGo } from './finishing.js';
import { isUnfinished, reopenForNext, reopenLeft } from './holding.js';
import { taskId } from './wording.js';

async function moveTasks(tx: Tx, { from, into, remarks, renumbered: mail }: Merge): Promise<void> {
  const tasks = (await tasksIn(tx, from.key)).map((task) => ({
    ...task,
    offerId: mail.get(task.offerId ?? 0) ?? null,
    resources: task.resources.map((resource) => rebase(resource, positionOf(from.path), positionOf(into.path))),
  }));
  const moved = await adoptTasks(tx, into.key, tasks);
  await deleteTasksIn(tx, from.key);
  for (const seeker of await seekersIn(tx, from.key)) {
    await deleteWaitsOf(tx, 'task', into.key, seeker.agent);
    await updateWait(tx, seeker.key, { room: into.key, task: moved.get(seeker.task ?? 0)?.id ?? null });
  }
  const renumbered = [...moved].filter(([id, task]) => id !== task.id && isUnfinished(task));
  if (renumbered.length === 0) return;
  const changes = renumbered.map(([id, task]) => `${taskId({ id })} is now ${taskId(task)}`);
  const text = `The earlier room's tasks have new ids: ${someNames(changes)}.`;
  remarks.push(text);
  for (const { key } of await livingIn(tx, from.key)) await addNote(tx, into.key, key, text);
}

export const tasksLifecycle: Lifecycle = {
  agentLeft: (tx, room, agent) => deleteWaitsOf(tx, 'task', room, agent.key),

  async agentReturned(tx, agent) {
    if (isLongGone(agent, tx.now)) for (const task of await tasksHeldBy(tx, agent.key)) await reopenLeft(tx, task);
  },

  async agentReplaced(tx, agent) {
    for (const task of await tasksHeldBy(tx, agent.key)) await reopenForNext(tx, task);
  },

  keepsAgent: hasTaskFor,
  roomsMerged: moveTasks,
  async roomForgotten(tx, room) {
    const unfinished = (await tasksIn(tx, room.key)).filter(isUnfinished);
    // First, so that no task keeps a claim for the sake of another.
    await deleteTasksIn(tx, room.key);
    for (const task of unfinished) await letGo(tx, task, { by: THE_PERSON }, 'has deleted');
  },
};
