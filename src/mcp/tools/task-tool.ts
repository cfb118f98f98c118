import { BadInput } from '../../base/errors.js';
import { agentActor } from '../../core/actor.js';
import { addTask } from '../../core/tasks/adding.js';
import { tasksForAgent } from '../../core/tasks/board.js';
import { editTask } from '../../core/tasks/editing.js';
import { dropTask, finishTask } from '../../core/tasks/finishing.js';
import { groundworkOf } from '../../core/tasks/groundwork.js';
import { noSuchTask } from '../../core/tasks/holding.js';
import { takeTask } from '../../core/tasks/taking.js';
import { taskId } from '../../core/tasks/wording.js';
import { toTaskIds } from '../../core/values.js';
import { bodyBudget, fitLines } from '../../render/listing.js';
import {
  describeAdded,
  describeDone,
  describeEdited,
  describeNothingReady,
  describeTaken,
  describeTaskInFull,
  listTasks,
} from '../../render/tasks.js';
import { type Arguments, choice, id, list, name, seconds, text } from '../parameters.js';
import { defineTool, heedsMail, type Reply, type ToolContext } from '../tool.js';

const MOST_FINISHED = 10;

const parameters = {
  action: choice('Default list. take gives the next ready task, or the one in id. edit replaces what you give.', [
    'list',
    'add',
    'take',
    'done',
    'drop',
    'edit',
  ]),
  id: id('Like T3.', 'T'),
  title: text('For add, edit.'),
  note: text('add, edit: details. done, drop: what the next agent must know.'),
  after: { ...list('Ids that must be done first.'), read: toTaskIds },
  resources: list('Files that take will claim.'),
  to: name('The only agent to take it, or anyone.'),
  wait_seconds: seconds('For take: wait this long for one.'),
};

type Given = Arguments<typeof parameters> & { project_path: string | undefined };
type Action = NonNullable<Given['action']>;

/** Models fill in arguments that an action does not use. Only those whose loss would matter are refused. */
function checkArguments(action: Action, { id: named, title, after, resources, to }: Given): void {
  const unused = {
    list: { title, after, resources, to },
    add: {},
    edit: {},
    take: { title: named ? undefined : title, after, resources, to },
    done: { to },
    drop: { to },
  }[action];
  const stray = Object.entries<string | unknown[] | undefined>(unused).find(([, value]) => value?.length)?.[0];
  const fix =
    action === 'take' && stray === 'title' ? 'Name the task by its id.' : `Give that action, or leave ${stray} out.`;
  if (stray) throw new BadInput(`${stray} is only for action "add" or "edit".`, fix, { argument: stray });
}

const ACTIONS: Record<Action, (given: Given, call: ToolContext) => Promise<Reply>> = {
  async list(given, { connection, client }) {
    const { room, tasks } = await tasksForAgent(connection, given.project_path);
    if (!given.id)
      return { room, lines: fitLines(listTasks(tasks, MOST_FINISHED), bodyBudget(client), 'Give an id to see one.') };
    const one = tasks.find((task) => task.id === given.id);
    if (!one) throw noSuchTask(given.id);
    return { room, lines: describeTaskInFull(one) };
  },

  async add(given, { connection }) {
    const added = await addTask(agentActor(connection, given.project_path), given);
    return { room: added.task.room, lines: describeAdded(added) };
  },

  async edit(given, { connection }) {
    const edited = await editTask(agentActor(connection, given.project_path), given);
    return { room: edited.task.room, lines: describeEdited(edited, connection.agent?.name) };
  },

  async take(given, call) {
    const { connection, client, signal } = call;
    const waitSeconds = Math.min(given.wait_seconds ?? 0, client.longestWaitSeconds);
    const outcome = await takeTask(
      connection,
      given.project_path,
      { id: given.id, waitSeconds, heedMail: heedsMail(call) },
      signal,
    );
    const { room, taken, hindrance } = outcome;
    if (hindrance) throw hindrance;
    if (!taken) return { room, lines: describeNothingReady(outcome) };
    return {
      room,
      lines: fitLines(
        describeTaken(taken, await groundworkOf(connection, taken)),
        bodyBudget(client),
        'List a task by its id to see it.',
      ),
    };
  },

  async done(given, { connection }) {
    const done = await finishTask(agentActor(connection, given.project_path), given);
    const me = connection.agent;
    // The task is done by now, whatever becomes of this read.
    const { tasks } = await tasksForAgent(connection, given.project_path).catch(() => ({ tasks: [] }));
    return {
      room: done.room,
      lines: describeDone(
        done,
        tasks.filter(
          ({ ready, assignee, droppedBy }) =>
            ready && (assignee ?? me?.name) === me?.name && !droppedBy.includes(me?.session ?? 0),
        ),
      ),
    };
  },

  async drop(given, { connection }) {
    const dropped = await dropTask(agentActor(connection, given.project_path), given);
    return { room: dropped.room, lines: [`Task dropped: ${taskId(dropped)}`] };
  },
};

export const task = defineTool({
  name: 'task',
  description: "The room's to-do list. Each task goes to exactly one agent, in order.",
  effect: 'add',
  parameters,
  run(given, call) {
    const action = given.action ?? 'list';
    checkArguments(action, given);
    return ACTIONS[action](given, call);
  },
});
