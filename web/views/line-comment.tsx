import { useLayoutEffect, useRef } from 'preact/hooks';
import { HUMAN } from '../../src/base/person.js';
import type { DiffLine } from '../../src/core/views/review-types.js';
import { useAction } from '../data/action.js';
import { api } from '../data/api.js';
import { changeDraft, keyFor, useDraft } from '../data/drafts.js';
import type { Whose } from '../data/review.js';
import { describePosted } from '../data/sending.js';
import { Failure } from './parts.js';

const MOST_QUOTED = 300;

/** With more backticks around it than it has in a row, so that nothing in it is Markdown or a mention. */
function ticksFor(text: string, least: number): string {
  return '`'.repeat(Math.max(least, ...(text.match(/`+/g) ?? []).map(({ length }) => length + 1)));
}

function mailAbout(path: string, { number, text, isOnDisk }: DiffLine, comment: string): string {
  const [place, code] = [`${path}:${number}`, [...text].slice(0, MOST_QUOTED).join('')];
  const [tick, fence] = [ticksFor(place, 1), ticksFor(code, 3)];
  const named = `${tick}${place.startsWith('`') ? ` ${place} ` : place}${tick}`;
  return `On ${isOnDisk ? named : `the line removed at ${named}`}:\n${fence}\n${code}\n${fence}\n${comment.trim()}`;
}

interface Props {
  whose: Whose;
  path: string;
  line: DiffLine;
  /** With what became of the mail, if it was sent. */
  onClose(outcome?: string): void;
}

export function LineComment({ whose: { room, directory, agent }, path, line, onClose }: Props) {
  const to = line.kind === 'same' && line.other && line.other !== HUMAN ? line.other : agent;
  const draft = `comment ${room} ${directory} ${to} ${path} ${line.text}`;
  const { text } = useDraft(draft);
  const { busy, error, run } = useAction();
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => field.current?.focus(), []);

  async function send(): Promise<void> {
    if (text.trim() === '') return;
    const message = { content: mailAbout(path, line, text), to: [to] };
    const posted = await api.send(room, { ...message, key: keyFor(draft, message) });
    changeDraft(draft, { text: '', attempt: undefined });
    onClose(describePosted(posted));
  }

  return (
    <div class="line-comment">
      <textarea
        ref={field}
        class="field"
        rows={2}
        aria-label={`Comment to ${to}`}
        placeholder={`Write to ${to} about line ${line.number}`}
        value={text}
        readOnly={busy}
        onInput={({ currentTarget }) => changeDraft(draft, { text: currentTarget.value })}
        onKeyDown={({ key, ctrlKey, metaKey }) => {
          if (key === 'Escape') onClose();
          if (key === 'Enter' && (ctrlKey || metaKey)) void run(send);
        }}
      />
      <div class="actions">
        <button type="button" class="button small primary" aria-busy={busy} onClick={() => run(send)}>
          Send to {to}
        </button>
        <button type="button" class="button small" onClick={() => onClose()}>
          Close
        </button>
        <Failure error={error} />
      </div>
    </div>
  );
}
