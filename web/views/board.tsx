import type { ApiTask } from '../../src/http/types/room.js';
import { Panel } from './panel.js';
import { Task } from './task.js';
import { TaskDialog } from './task-dialog.js';
import { TaskForm } from './task-form.js';

const COLUMNS = [
  { title: 'Ready', holds: ['ready'], none: 'No task is ready.' },
  { title: 'Waiting', holds: ['waiting'], none: 'No task waits.' },
  { title: 'Taken', holds: ['taken'], none: 'No task is taken.' },
  { title: 'Done', holds: ['done', 'cancelled'], none: 'No task is done yet.' },
];

interface Props {
  room: number;
  draft: string;
  tasks: ApiTask[];
  names: string[];
  opened: string | undefined;
}

export function Board({ room, draft, tasks, names, opened }: Props) {
  const shown = tasks.find(({ id }) => id === opened);
  // On a phone the columns are one below another.
  const atFirst = matchMedia('(width <= 700px)').matches ? 3 : 8;
  return (
    <section class="board" aria-label="Tasks">
      <TaskForm room={room} draft={draft} names={names} />
      <div class="columns">
        {COLUMNS.map(({ title, holds, none }) => {
          const own = tasks.filter(({ column }) => holds.includes(column));
          return (
            <Panel
              key={title}
              title={title}
              items={title === 'Done' ? own.sort((a, b) => b.since - a.since) : own}
              none={none}
              atFirst={atFirst}
              words={(task) => [task.id, task.title, task.description, task.holder, task.to, ...task.resources]}
            >
              {(task) => <Task key={task.id} room={room} task={task} tasks={tasks} names={names} />}
            </Panel>
          );
        })}
      </div>
      {shown && <TaskDialog key={shown.id} room={room} draft={draft} task={shown} names={names} />}
    </section>
  );
}
