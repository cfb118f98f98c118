import type { ApiTask } from '../../src/http/types/room.js';
import { Panel } from './panel.js';
import { Task } from './task.js';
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
}

export function Board({ room, draft, tasks, names }: Props) {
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
              atFirst={12}
              words={(task) => [task.id, task.title, task.holder, task.to, ...task.resources]}
            >
              {(task) => <Task key={task.id} room={room} task={task} names={names} />}
            </Panel>
          );
        })}
      </div>
    </section>
  );
}
