import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { ReviewedFile } from '../../src/core/views/review-types.js';
import { useAction } from '../data/action.js';
import { useModal } from '../data/focus.js';
import { review, type Whose } from '../data/review.js';
import { counted, visible } from '../text/format.js';
import { ChangedFiles } from './changed-files.js';
import { Failure } from './parts.js';

/** The work as it was when the person asked. The server refuses if it is no longer that. */
export interface Undoing {
  whose: Whose;
  files: ReviewedFile[];
  /** Undefined for all of the author's work. */
  path: string | undefined;
  version: string;
}

export function UndoDialog({ whose, files, path, version, onClose }: Undoing & { onClose(): void }) {
  const dialog = useModal();
  const leave = useRef<HTMLButtonElement>(null);
  const { busy, error, run } = useAction();
  const [done, setDone] = useState<{ text: string; losses: number[] } | undefined>(undefined);
  useLayoutEffect(() => leave.current?.focus(), [done]);
  const what = visible(`${whose.agent}'s work in ${path ?? counted(files.length, 'file')}`);
  const probable = files.filter(({ sure }) => !sure).length;

  async function undo(): Promise<void> {
    setDone({ text: `Undone: ${what}.`, losses: (await review.undo(whose, path, version)).losses });
  }

  async function putBack(): Promise<void> {
    for (const loss of done?.losses.toReversed() ?? []) await review.restore(whose.room, whose.directory, loss);
    setDone({ text: `Restored: ${what}.`, losses: [] });
  }

  return (
    <dialog class="undo" ref={dialog} aria-label={`Undo ${what}`} onClose={onClose}>
      <h2 aria-live="polite">{done?.text ?? `Undo ${what}?`}</h2>
      {!done && (
        <>
          <p>
            The lines marked + go, and those marked − come back. Everyone else's lines stay.
            {probable > 0 && <strong> In {counted(probable, 'file')} the author is only probable.</strong>}
          </p>
          <ChangedFiles whose={whose} files={files} />
        </>
      )}
      <div class="actions">
        <Failure error={error} />
        <button ref={leave} type="button" class="button" onClick={() => dialog.current?.close()}>
          {done ? 'Close' : 'Keep it'}
        </button>
        {!done && (
          <button
            type="button"
            class="button danger"
            aria-busy={busy}
            onClick={({ detail }) => detail > 1 || run(undo)}
          >
            Undo this work
          </button>
        )}
        {done && done.losses.length > 0 && (
          <button type="button" class="button" aria-busy={busy} onClick={({ detail }) => detail > 1 || run(putBack)}>
            Put it back
          </button>
        )}
      </div>
    </dialog>
  );
}
