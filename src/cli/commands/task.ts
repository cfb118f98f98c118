import { Argument } from 'commander';
import { BadInput } from '../../base/errors.js';
import type { Context } from '../../core/config/context.js';
import { oneName } from '../../core/messages/addressing.js';
import { ANYONE, addTask } from '../../core/tasks/adding.js';
import { taskJson } from '../../core/tasks/archiving.js';
import { assignTask, editTask } from '../../core/tasks/editing.js';
import { cancelTask, dropTask, finishTask } from '../../core/tasks/finishing.js';
import { noSuchTask } from '../../core/tasks/holding.js';
import { taskId } from '../../core/tasks/wording.js';
import type { Task } from '../../core/types.js';
import { toId, toTaskIds } from '../../core/values.js';
import { viewRoom, viewTasks } from '../../core/views/room-views.js';
import { describeAdded, describeDone, describeEdited, describeTaskInFull, listTasks } from '../../render/tasks.js';
import { asPerson, type CommandFactory, command, existingRoom, placeOf, type RoomOptions } from '../command.js';
import { print, printJson } from '../terminal.js';

interface Options extends RoomOptions {
  title?: string;
  after?: string[];
  resources?: string[];
  to?: string;
  note?: string;
  json?: boolean;
}

type TaskAction = (context: Context, words: string[], options: Options) => Promise<{ task: Task; lines: string[] }>;

const assigneeOf = ({ to }: Options): string | undefined => (to === undefined ? undefined : oneName('to', [to]));

function oneId(words: string[]): number {
  if (words.length !== 1) throw new BadInput('Name one task by its id, such as T3.', 'A note goes after --note.');
  return toId('id', words[0], 'T');
}

async function endingOf(context: Context, words: string[], options: Options): Promise<{ id: number; note?: string }> {
  const id = oneId(words);
  await existingRoom(context, options);
  return { id, note: options.note };
}

const CHANGES: Record<string, TaskAction> = {
  async add(context, words, options) {
    const given = {
      ...options,
      title: words.join(' '),
      after: toTaskIds('after', options.after ?? []),
      to: assigneeOf(options),
    };
    const added = await addTask(asPerson(context, options), given);
    return { task: added.task, lines: describeAdded(added) };
  },

  async done(context, words, options) {
    const task = await finishTask(asPerson(context, options), await endingOf(context, words, options));
    return { task, lines: describeDone(task, []) };
  },

  async drop(context, words, options) {
    const task = await dropTask(asPerson(context, options), await endingOf(context, words, options));
    return { task, lines: [`Task dropped: ${taskId(task)}`] };
  },

  async cancel(context, words, options) {
    const { task, stranded } = await cancelTask(asPerson(context, options), await endingOf(context, words, options));
    const advice = `These come after it, and cannot start: ${stranded.map(taskId).join(', ')}. Change their order with \`task edit ID --after\`, cancel them too, or reopen it with \`task drop ${taskId(task)}\`.`;
    return { task, lines: [`Task cancelled: ${taskId(task)}`, ...(stranded.length > 0 ? [advice] : [])] };
  },

  async edit(context, words, options) {
    const { title, after, resources, to } = options;
    const edited = await editTask(asPerson(context, options), {
      ...(await endingOf(context, words, options)),
      title,
      after: after && toTaskIds('after', after),
      resources: resources?.filter(Boolean),
      to: to === undefined ? undefined : (assigneeOf(options) ?? ANYONE),
    });
    return { task: edited.task, lines: describeEdited(edited) };
  },

  async assign(context, words, options) {
    const { id } = await endingOf(context, words, options);
    const task = await assignTask(asPerson(context, options), id, assigneeOf(options));
    return { task, lines: [`${taskId(task)} is for ${task.assignee ?? 'anyone'}.`] };
  },
};

/** The actions that each option belongs to. */
const USES = {
  title: ['edit'],
  after: ['add', 'edit'],
  resources: ['add', 'edit'],
  to: ['add', 'edit', 'assign'],
  note: ['add', 'edit', 'done', 'drop', 'cancel'],
};

function checkOptions(action: string, options: Options): void {
  for (const [option, actions] of Object.entries(USES))
    if (option in options && !actions.includes(action))
      throw new BadInput(`--${option} does not go with \`task ${action}\`.`, `It is for ${actions.join(', ')}.`);
}

async function list(context: Context, id: number | undefined, options: Options): Promise<void> {
  const place = placeOf(context, options);
  const room = await viewRoom(context, place);
  const tasks = (room ? await viewTasks(context, room, place) : []).filter((task) => (id ?? task.id) === task.id);
  if (id !== undefined && tasks.length === 0) throw noSuchTask(id);
  if (options.json) printJson(tasks.map(taskJson));
  else print(...(id === undefined ? listTasks(tasks) : tasks.flatMap(describeTaskInFull)));
}

export const task: CommandFactory = (context) =>
  command('task', "list the room's tasks, or add, edit, finish, reopen, cancel or assign one", [
    'agent-messaging task add "Write the schema" --resources db/',
    'agent-messaging task add "Build the API" --after T1 --to Greta',
    'agent-messaging task edit T2 --title "Build the REST API" --after ""',
    'agent-messaging task list T2',
    'agent-messaging task cancel T2 --note "Not needed"',
  ])
    .addArgument(
      new Argument('[action]', 'drop reopens a task').choices(['list', ...Object.keys(CHANGES)]).default('list'),
    )
    .argument('[title or id...]', 'the title for add, and otherwise an id such as T3')
    .option('--title <text>', 'the new title, for edit')
    .option('--after <id...>', 'tasks that must be done first')
    .option('--resources <resource...>', 'what is claimed for whoever takes it')
    .option('--to <name>', 'the only agent that may take it, or anyone')
    .option('--note <text>', 'details, or what the next agent must know')
    .option('--json', 'a JSON array')
    .action(async (action: string, words: string[], options: Options) => {
      checkOptions(action, options);
      const changed = await CHANGES[action]?.(context(), words, options);
      if (changed && !options.json) return print(...changed.lines);
      await list(context(), changed?.task.id ?? (words.length > 0 ? oneId(words) : undefined), options);
    });
