import { useRef, useState } from 'preact/hooks';
import { useAction } from '../data/action.js';
import { keyFor } from '../data/drafts.js';
import { steering } from '../data/steering.js';
import { useTyped } from '../data/typed.js';
import { Failure } from './parts.js';
import { Assignees } from './task.js';

/** A refusal names an argument, and the form has its own words for two of them. */
export const inFormWords = (error: string | undefined): string | undefined =>
  error?.replace(/^resources\b/, 'Files').replace(/^note\b/, 'Details');

/** `draft` is the name under which what is typed is kept. */
export function TaskForm({ room, draft, names }: { room: number; draft: string; names: string[] }) {
  const fields = {
    title: useTyped(`task title ${draft}`),
    note: useTyped(`task note ${draft}`),
    after: useTyped(`task after ${draft}`),
    resources: useTyped(`task resources ${draft}`),
    to: useTyped(`task to ${draft}`),
  };
  const { busy, error, run } = useAction();
  const [added, setAdded] = useState('');
  const form = useRef<HTMLFormElement>(null);
  const bound = (name: keyof typeof fields) => ({
    class: `field ${name}`,
    value: fields[name].text,
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) => fields[name].set(currentTarget.value),
  });

  async function add(): Promise<void> {
    const { title, note, after, resources, to } = fields;
    setAdded('');
    const task = {
      title: title.text,
      note: note.text,
      after: after.text,
      resources: resources.text,
      to: to.text,
    };
    const { id, isNew } = await steering.addTask(room, { ...task, key: keyFor(`task title ${draft}`, task) });
    for (const field of Object.values(fields)) field.clear();
    setAdded(isNew ? `Added ${id}.` : `${id} is this very task, so nothing was added.`);
    form.current?.querySelector('input')?.focus();
  }

  return (
    <form
      class="task-form"
      aria-label="New task"
      ref={form}
      onSubmit={(event) => {
        event.preventDefault();
        // After a double-click the form is empty again.
        if (fields.title.text || !added) void run(add);
      }}
    >
      <input {...bound('title')} aria-label="Title" placeholder="A new task" />
      <input {...bound('note')} aria-label="Details" placeholder="Details" />
      <input {...bound('after')} aria-label="After" placeholder="After: T1, T2" />
      <input {...bound('resources')} aria-label="Files" placeholder="Files: src/a.ts, db/" />
      <select {...bound('to')} aria-label="Who it is for">
        <Assignees names={names} chosen={fields.to.text} />
      </select>
      <button type="submit" class="button primary" aria-busy={busy}>
        Add task
      </button>
      <p class="facts" role="status">
        {added}
      </p>
      <Failure error={inFormWords(error)} />
    </form>
  );
}
