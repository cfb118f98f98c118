import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useAction } from '../data/action.js';
import { Failure } from './parts.js';

interface Props {
  /** Its accessible name, which starts with its text and says what it acts on. */
  label: string;
  /** Asked first, for what cannot be undone. */
  question?: string | undefined;
  /** The label of a field that comes with the question. `act` gets its text. */
  asksFor?: string;
  act(text: string): Promise<unknown>;
  children: ComponentChildren;
}

/** A list moves up when a row goes, so the second click of a double-click would hit the next row. */
const isRepeat = ({ detail }: MouseEvent): boolean => detail > 1;

export function ActionButton({ label, question, asksFor, act, children }: Props) {
  const { busy, error, run } = useAction();
  const [asking, setAsking] = useState(false);
  const [text, setText] = useState('');
  const button = useRef<HTMLButtonElement>(null);
  const keep = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => keep.current?.focus(), [asking]);

  function close(): void {
    setAsking(false);
    button.current?.focus();
  }

  function confirm(event: MouseEvent): void {
    if (isRepeat(event)) return;
    close();
    void run(() => act(text));
  }

  return (
    <>
      <button
        ref={button}
        type="button"
        class="button small"
        aria-label={label}
        title={label}
        aria-busy={busy}
        aria-expanded={question ? asking : undefined}
        onClick={(event) => (question ? isRepeat(event) || setAsking(!asking) : confirm(event))}
      >
        {children}
      </button>
      {asking && (
        <fieldset class="confirm" onKeyDown={({ key }) => key === 'Escape' && close()}>
          <legend>{question}</legend>
          {asksFor && (
            <input
              class="field"
              aria-label={asksFor}
              placeholder={asksFor}
              value={text}
              onInput={({ currentTarget }) => setText(currentTarget.value)}
            />
          )}
          <button type="button" class="button small danger" onClick={confirm}>
            Yes
          </button>
          <button ref={keep} type="button" class="button small" onClick={close}>
            No
          </button>
        </fieldset>
      )}
      <Failure error={error} />
    </>
  );
}
