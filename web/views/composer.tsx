import { useEffect, useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Posted } from '../../src/http/types/sending.js';
import { changeDraft, type Draft, useDraft } from '../data/drafts.js';
import { type Address, describePosted, dismissFailure, messageOf, sendDraft, useSending } from '../data/sending.js';
import { visible } from '../text/format.js';
import { useCompletion } from './completion.js';
import { Failure, Icon } from './parts.js';
import { Preview } from './preview.js';

/** How long the line on a message's delivery is shown. It is soon out of date, and the receipts take over. */
const DELIVERY_MS = 10_000;

interface Props {
  room: number;
  /** The name under which its draft is kept. */
  draft: string;
  /** For completion: the active agents, then those that are away. */
  names: string[];
  placeholder: string;
  label?: string;
  /** For a composer that answers one thing. */
  address?: Address;
  /** Called even if the composer is gone by then. */
  onSent?(posted: Posted): void;
}

/** A phone's keyboard has no Shift+Enter, so there Enter breaks the line. */
function sends({ key, shiftKey, ctrlKey, metaKey }: KeyboardEvent): boolean {
  return key === 'Enter' && !shiftKey && (ctrlKey || metaKey || !matchMedia('(pointer: coarse)').matches);
}

export function Composer({ room, draft, names, placeholder, label = 'Message', address, onSent }: Props) {
  const written = useDraft(draft);
  const { text, reply, quiet = false } = written;
  const field = useRef<HTMLTextAreaElement>(null);
  const { busy, error } = useSending(draft);
  const hintId = useId();
  const [delivery, setDelivery] = useState('');
  const edit = (change: Partial<Draft>): void => {
    changeDraft(draft, change);
    dismissFailure(draft);
  };
  const completion = useCompletion(names, (name, start, end) => {
    field.current?.setRangeText(name, start, end, 'end');
    edit({ text: field.current?.value ?? text });
  });
  const dropReply = (): void => {
    edit({ reply: undefined });
    field.current?.focus();
  };

  useLayoutEffect(() => {
    if (!field.current || CSS.supports('field-sizing', 'content')) return;
    field.current.style.height = 'auto';
    field.current.style.height = `${field.current.scrollHeight}px`;
  }, [text]);

  useEffect(() => {
    const timer = setTimeout(() => setDelivery(''), DELIVERY_MS);
    return () => clearTimeout(timer);
  }, [delivery]);

  async function send(): Promise<void> {
    completion.close();
    const posted = await sendDraft(room, draft, address);
    if (!posted) return;
    setDelivery(describePosted(posted));
    onSent?.(posted);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.isComposing) return;
    if (completion.takes(event)) event.preventDefault();
    // What is already written was meant for one agent, and must not go to all by a stray key.
    else if (event.key === 'Escape' && reply && text.trim() === '') dropReply();
    else if (sends(event)) {
      event.preventDefault();
      void send();
    }
  }

  function hint() {
    if (text.trim() !== '' || reply || quiet)
      return <Preview room={room} message={messageOf(written, address)} completing={completion.open} />;
    if (delivery || address) return delivery;
    return (
      <span aria-live="off">
        You post as Human. <span class="keys">Enter sends, Shift+Enter breaks the line.</span>
      </span>
    );
  }

  return (
    <div class="composer">
      <Failure error={error && `Sending failed, and your draft is kept. ${error}`} />
      <div class="composer-box">
        {completion.list}
        {reply && (
          <div class="replying">
            <Icon name="reply" />
            <span class="clip">
              Replying to <strong>{visible(reply.sender)}</strong> #{reply.id}: {reply.excerpt}
            </span>
            <button type="button" class="icon-button" aria-label="Cancel the reply" onClick={dropReply}>
              <Icon name="close" />
            </button>
          </div>
        )}
        <div class="composer-row">
          <textarea
            ref={field}
            rows={1}
            value={text}
            aria-label={label}
            aria-describedby={hintId}
            aria-autocomplete="list"
            placeholder={reply ? 'Write your reply' : placeholder}
            {...completion.attributes}
            onKeyDown={onKeyDown}
            onBlur={completion.close}
            onClick={completion.close}
            onInput={({ currentTarget }) => {
              edit({ text: currentTarget.value });
              completion.look(currentTarget);
              setDelivery('');
            }}
          />
          {!address && (
            <label class="quiet-switch" title="Make it nobody's mail, so that nobody is woken">
              <input type="checkbox" checked={quiet} onChange={() => edit({ quiet: !quiet })} />
              Quiet
            </label>
          )}
          <button type="button" class="button primary" aria-busy={busy} onClick={send}>
            Send
          </button>
        </div>
      </div>
      <p class="hint" id={hintId} aria-live="polite">
        {hint()}
      </p>
    </div>
  );
}
