import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { NewMessage, Posted } from '../../src/http/types/sending.js';
import { useAction } from '../data/action.js';
import { api } from '../data/api.js';
import { changeDraft, readDraft, useDraft } from '../data/drafts.js';
import { visible } from '../text/format.js';
import { useCompletion } from './completion.js';
import { Failure, Icon } from './parts.js';

/** Who gets a message when is soon out of date, and the receipts take over. */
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
  address?: Omit<NewMessage, 'content'>;
  /** Called even if the composer is gone by then. */
  onSent?(posted: Posted): void;
}

export function Composer({ room, draft, names, placeholder, label = 'Message', address, onSent }: Props) {
  const { text, reply } = useDraft(draft);
  const field = useRef<HTMLTextAreaElement>(null);
  const { busy, error, run } = useAction();
  const [delivery, setDelivery] = useState('');
  const completion = useCompletion(names, (name, start, end) => {
    field.current?.setRangeText(name, start, end, 'end');
    changeDraft(draft, { text: field.current?.value ?? text });
  });
  const dropReply = (): void => {
    changeDraft(draft, { reply: undefined });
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
    const sent = readDraft(draft);
    if (sent.text.trim() === '') return;
    completion.close();
    const posted = await api.send(room, { content: sent.text.trimEnd(), replyTo: sent.reply?.id, ...address });
    // What was typed while it was on its way stays.
    const now = readDraft(draft);
    changeDraft(draft, {
      text: now.text.startsWith(sent.text) ? now.text.slice(sent.text.length) : now.text,
      reply: now.reply?.id === sent.reply?.id ? undefined : now.reply,
    });
    setDelivery([`Sent as #${posted.id}.`, ...posted.delivery].join(' '));
    onSent?.(posted);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.isComposing) return;
    if (completion.takes(event)) event.preventDefault();
    else if (event.key === 'Escape') dropReply();
    else if (event.key === 'Enter' && !event.shiftKey) {
      event.preventDefault();
      void run(send);
    }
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
            aria-autocomplete="list"
            placeholder={reply ? 'Write your reply' : placeholder}
            {...completion.attributes}
            onKeyDown={onKeyDown}
            onBlur={completion.close}
            onClick={completion.close}
            onInput={({ currentTarget }) => {
              changeDraft(draft, { text: currentTarget.value });
              completion.look(currentTarget);
              setDelivery('');
            }}
          />
          <button type="button" class="button primary" aria-busy={busy} onClick={() => run(send)}>
            Send
          </button>
        </div>
      </div>
      <p class="hint" aria-live="polite">
        {delivery ||
          (!address && (
            <span class="keys" aria-live="off">
              You post as Human. Enter sends, Shift+Enter breaks the line.
            </span>
          ))}
      </p>
    </div>
  );
}
