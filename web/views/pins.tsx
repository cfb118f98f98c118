import { useLayoutEffect, useRef } from 'preact/hooks';
import { LIMITS } from '../../src/core/limits.js';
import type { RoomState } from '../../src/http/types/room.js';
import { useAction } from '../data/action.js';
import { readDraft } from '../data/drafts.js';
import { useKeptFocus } from '../data/focus.js';
import { steering } from '../data/steering.js';
import { useTyped } from '../data/typed.js';
import { visible } from '../text/format.js';
import { ActionButton } from './action.js';
import { Failure, Icon } from './parts.js';

export const pinDraft = (room: string): string => `pin ${room}`;

interface Props {
  state: RoomState;
  /** The name under which the form's text is kept. */
  draft: string;
  /** Changes each time that the form is asked for, and is 0 while it is closed. */
  asked: number;
  onAsk(open: boolean): void;
}

function PinForm({ state: { key }, draft, asked, onAsk }: Props) {
  const { text, set: setText, clear } = useTyped(draft);
  const { busy, error, run } = useAction();
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => field.current?.focus(), [asked]);
  const length = [...text].length;

  async function pin(): Promise<void> {
    await steering.pin(key, text);
    clear();
    if (!readDraft(draft).text) onAsk(false);
  }

  return (
    <form
      class="pin-form"
      onKeyDown={(event) => event.key === 'Escape' && onAsk(false)}
      onSubmit={(event) => {
        event.preventDefault();
        void run(pin);
      }}
    >
      <input
        ref={field}
        class="field"
        aria-label="Decision to pin"
        placeholder="A decision that every agent must know"
        value={text}
        onInput={({ currentTarget }) => setText(currentTarget.value)}
      />
      <span class={length > LIMITS.pin ? 'facts stuck' : 'facts'}>
        {length}/{LIMITS.pin}
      </span>
      <button type="submit" class="button primary" aria-busy={busy}>
        Pin
      </button>
      <Failure error={error} />
    </form>
  );
}

export function Pins(props: Props) {
  const { state, asked, onAsk } = props;
  const section = useKeptFocus<HTMLElement>();
  return (
    <section class="pins" aria-label="Pins" tabIndex={-1} ref={section}>
      <Icon name="pin" />
      {state.pins.length === 0 ? (
        <p class="none">No decision is pinned.</p>
      ) : (
        <ul>
          {state.pins.map(({ id, text, author }) => (
            <li key={id} class="row">
              <p>
                {visible(text)} <span class="facts">{visible(author)}</span>
              </p>
              <ActionButton
                label={`Unpin ${id}`}
                question="Remove it for every agent?"
                act={() => steering.unpin(state.key, id)}
              >
                <Icon name="close" />
              </ActionButton>
            </li>
          ))}
        </ul>
      )}
      <button
        type="button"
        class="button small"
        aria-label="Add a pin"
        aria-expanded={asked > 0}
        onClick={({ detail }) => detail > 1 || onAsk(asked === 0)}
      >
        Add
      </button>
      {asked > 0 && <PinForm {...props} />}
    </section>
  );
}
