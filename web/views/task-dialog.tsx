// All of one task: its text, evidence and history, and the form that edits it.

import { useState } from 'preact/hooks';
import type { ApiTask, TaskFields } from '../../src/http/types/room.js';
import { useAction } from '../data/action.js';
import { changeDraft, readDraft, useDraft } from '../data/drafts.js';
import { useModal } from '../data/focus.js';
import { goTo, linkTo } from '../data/route.js';
import { steering } from '../data/steering.js';
import { clock, day, visible } from '../text/format.js';
import { Failure, Paths } from './parts.js';
import { Assignees, Evidence, Order } from './task.js';
import { inFormWords } from './task-form.js';

interface Props {
  room: number;
  /** The name under which what is typed is kept. */
  draft: string;
  task: ApiTask;
  names: string[];
}

function fieldsOf({ title, description, after, resources, to, holder }: ApiTask): TaskFields {
  return {
    title,
    note: description ?? '',
    after: after.map(({ id }) => id).join(', '),
    resources: resources.map((one) => (/[\s,]/.test(one) ? `"${one}"` : one)).join(', '),
    to: holder ?? to ?? '',
  };
}

/** Only the fields that were typed in are sent, so that another's edit of the rest stays. */
function EditForm({ room, draft, task, names }: Props) {
  const name = `task ${task.id} ${draft}`;
  const { text } = useDraft(name);
  const typed = JSON.parse(text || '{}') as Partial<TaskFields>;
  const fields = { ...fieldsOf(task), ...typed };
  const { busy, error, run } = useAction();
  const [isSaved, setSaved] = useState(false);
  const bound = (field: keyof TaskFields) => ({
    class: 'field',
    value: fields[field],
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) =>
      changeDraft(name, { text: JSON.stringify({ ...typed, [field]: currentTarget.value }) }),
  });

  async function save(): Promise<void> {
    await steering.editTask(room, task, typed);
    if (readDraft(name).text === text) changeDraft(name, { text: '' });
    setSaved(true);
  }

  return (
    <form
      aria-label={`Edit ${task.id}`}
      onSubmit={(event) => {
        event.preventDefault();
        if (text) void run(save);
      }}
    >
      <h3 class="label">Edit</h3>
      <label>
        Title <input {...bound('title')} />
      </label>
      <label>
        Details <textarea {...bound('note')} rows={3} />
      </label>
      <label>
        After <input {...bound('after')} placeholder="T1, T2" />
      </label>
      <label>
        Files <input {...bound('resources')} placeholder="src/a.ts, db/" />
      </label>
      <label>
        Who it is for
        <select {...bound('to')}>
          <Assignees names={names} chosen={fields.to} />
        </select>
      </label>
      {task.holder && fields.to && fields.to !== task.holder && (
        <p class="cause">
          {visible(task.holder)} is told to stop, and it goes to {visible(fields.to)}.
        </p>
      )}
      <div class="actions">
        <button type="submit" class="button primary" aria-busy={busy}>
          Save
        </button>
        <button type="button" class="button" onClick={() => changeDraft(name, { text: '' })}>
          Reset
        </button>
        <span class="facts" role="status">
          {text ? 'Not saved yet.' : isSaved && 'Saved.'}
        </span>
      </div>
      <Failure error={text ? inFormWords(error) : undefined} />
    </form>
  );
}

function History({ history }: Pick<ApiTask, 'history'>) {
  return (
    <ol aria-label="History">
      {history.map(({ at, by, what, fields, note, evidence }, index) => (
        <li key={index} class="turn">
          <p class="facts">
            {day(at)}, {clock(at)} · {what === 'left' ? `${visible(by)} left` : `${what} by ${visible(by)}`}
            {fields && `: ${fields.join(', ')}`}
          </p>
          {note && <p class="literal">{visible(note)}</p>}
          <Evidence evidence={evidence} most={Infinity} />
        </li>
      ))}
    </ol>
  );
}

export function TaskDialog(props: Props) {
  const { room, task } = props;
  const { id, title, column, description, resources, holder, to } = task;
  const dialog = useModal();
  return (
    <dialog class="task-dialog" aria-label={`Task ${id}`} ref={dialog} onClose={() => goTo(linkTo(room, 'tasks'))}>
      <header>
        <h2>
          <span class="facts">{id}</span> {visible(title)}
        </h2>
        <button type="button" class="button small" onClick={() => dialog.current?.close()}>
          Close
        </button>
      </header>
      <p class="facts">{visible(`${column}${holder ? ` by ${holder}` : to ? `, for ${to}` : ''}`)}</p>
      {description && <p class="literal">{visible(description)}</p>}
      <Order {...task} />
      {resources.length > 0 && <Paths paths={resources} most={Infinity} />}
      <Evidence evidence={task.evidence} most={Infinity} />
      {column !== 'done' && column !== 'cancelled' && <EditForm {...props} />}
      <h3 class="label">History</h3>
      <History history={task.history} />
    </dialog>
  );
}
