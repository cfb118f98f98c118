import { useState } from 'preact/hooks';
import { HUMAN } from '../../src/base/person.js';
import type { ApiTask } from '../../src/http/types/room.js';
import { useAction } from '../data/action.js';
import { linkToTask } from '../data/route.js';
import { steering } from '../data/steering.js';
import { ago, someNames, visible } from '../text/format.js';
import { ActionButton } from './action.js';
import { Failure, Icon, Paths } from './parts.js';

export function Assignees({ names, chosen }: { names: string[]; chosen: string | null }) {
  return (
    <>
      <option value="">For anyone</option>
      {[...new Set([...names, HUMAN, ...(chosen ? [chosen] : [])])].map((name) => (
        <option key={name} value={name}>
          For {name}
        </option>
      ))}
    </>
  );
}

export function Evidence({ evidence, most = 4 }: { evidence: ApiTask['evidence'] | undefined; most?: number }) {
  if (!evidence) return null;
  const { branch, commit, files, uncommitted } = evidence;
  return (
    <div class="evidence">
      <p class="facts">
        <span class="branch">
          <Icon name="branch" />
          {visible(branch ?? 'no branch')}
        </span>{' '}
        {commit ? <code title={commit}>{commit.slice(0, 7)}</code> : 'no commit'}{' '}
        {uncommitted && <span class="tag waiting">not all committed</span>}
      </p>
      <Paths paths={files} most={most} />
    </div>
  );
}

/** Arrow keys change a closed list's value at each step, and each would wake an agent. So the choice waits for a button. */
function Assign({ room, task: { id, to }, names }: Props) {
  const [chosen, setChosen] = useState<string | undefined>(undefined);
  const { busy, error, run } = useAction();
  async function assign(list: HTMLElement | null): Promise<void> {
    await steering.assign(room, id, chosen ?? '');
    list?.focus();
    setChosen(undefined);
  }
  return (
    <>
      <select
        class="field"
        aria-label={`Who ${id} is for`}
        value={chosen ?? to ?? ''}
        onChange={({ currentTarget }) => setChosen(currentTarget.value)}
      >
        <Assignees names={names} chosen={to} />
      </select>
      {chosen !== undefined && (
        <button
          type="button"
          class="button small primary"
          aria-label={`Assign ${id}`}
          aria-busy={busy}
          onClick={({ currentTarget }) => run(() => assign(currentTarget.previousElementSibling as HTMLElement | null))}
        >
          Assign
        </button>
      )}
      <Failure error={error} />
    </>
  );
}

export function Order({ column, after, blocker }: ApiTask) {
  const cancelled = after.filter(({ state }) => state === 'cancelled').map(({ id }) => id);
  return (
    <>
      {after.length > 0 && (
        <p class="facts order">
          After{' '}
          {after.map(({ id, state }) => (
            <span key={id} class={`tag ${state}`}>
              {id}
              {state === 'done' && ' done'}
              {state !== 'done' && column === 'taken' && ' not done'}
            </span>
          ))}
        </p>
      )}
      {column === 'waiting' && cancelled.length > 0 && (
        <p class="cause stuck">Cannot start: {cancelled.join(', ')} was cancelled.</p>
      )}
      {blocker && (
        <p class="cause">
          {blocker.holder} has claimed {visible(blocker.label)}
        </p>
      )}
    </>
  );
}

interface Props {
  room: number;
  task: ApiTask;
  names: string[];
}

/** The open tasks that come after one, directly or not. */
function followersOf(first: string, tasks: ApiTask[]): string[] {
  const found = new Set([first]);
  for (const one of found)
    for (const { id, column, after } of tasks)
      if (column === 'waiting' && after.some((other) => other.id === one)) found.add(id);
  return [...found].slice(1);
}

function cancelQuestion(id: string, stops: string, tasks: ApiTask[]): string {
  const stranded = followersOf(id, tasks);
  return `Cancel ${id}?${stops}${stranded.length > 0 ? ` Then ${someNames(stranded, 12)} cannot start.` : ''}`;
}

export function Task({ tasks, ...props }: Props & { tasks: ApiTask[] }) {
  const { room, task } = props;
  const { id, column, title, description, note, author, holder, to, resources, earlier, since } = task;
  const isOpen = column === 'ready' || column === 'waiting';
  const stops = column === 'taken' ? ` ${holder} is told to stop.` : '';
  return (
    <li class={`task ${column}`} data-task={id}>
      <h3>
        <a href={linkToTask(room, id)}>
          <span class="facts">{id}</span> {visible(title)}
        </a>
      </h3>
      <p class="facts">
        {visible(holder ?? (column === 'cancelled' ? 'Cancelled' : `Added by ${author}`))} · {ago(since)}
        {earlier && isOpen && ` · ${visible(earlier)} had it before`}
      </p>
      {description && <p class="literal note">{visible(description)}</p>}
      <Order {...task} />
      {isOpen && task.toIsAway && <p class="cause">{visible(to ?? '')} is away</p>}
      {task.holderIsAway && <p class="cause stuck">{visible(holder ?? '')} is away. It reopens within 2 minutes.</p>}
      {(isOpen || column === 'taken') && resources.length > 0 && <Paths paths={resources} most={4} />}
      {note && <q>{visible(note)}</q>}
      <Evidence evidence={task.evidence} />
      <div class="actions">
        {isOpen ? (
          <Assign {...props} />
        ) : (
          <ActionButton
            label={`Reopen ${id}`}
            question={column === 'cancelled' ? undefined : `Reopen ${id}?${stops}`}
            asksFor="Reason"
            act={(note) => steering.end(room, 'reopen', task, note)}
          >
            Reopen
          </ActionButton>
        )}
        {(isOpen || column === 'taken') && (
          <a class="button small" href={linkToTask(room, id)} aria-label={`Edit ${id}`}>
            Edit
          </a>
        )}
        {isOpen && to === HUMAN && (
          <ActionButton
            label={`Done with ${id}`}
            question={`Mark ${id} as done?`}
            asksFor="Closing note"
            act={(note) => steering.end(room, 'done', task, note)}
          >
            Done
          </ActionButton>
        )}
        {(isOpen || column === 'taken') && (
          <ActionButton
            label={`Cancel ${id}`}
            question={cancelQuestion(id, stops, tasks)}
            asksFor="Reason"
            act={(note) => steering.end(room, 'cancel', task, note)}
          >
            Cancel
          </ActionButton>
        )}
      </div>
    </li>
  );
}
