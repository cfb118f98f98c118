import { useMemo, useState } from 'preact/hooks';
import { HUMAN } from '../../src/base/person.js';
import type { ApiMessage } from '../../src/http/types/messages.js';
import { linkTo } from '../data/route.js';
import { clock, day, firstLine, someNames, visible } from '../text/format.js';
import { Markdown } from '../text/markdown.js';
import { CopyButton } from './copy-button.js';
import { MessageFold } from './message-fold.js';
import { Avatar, Icon } from './parts.js';

interface Props {
  room: number;
  message: ApiMessage;
  /** What it replies to, if that is at hand. */
  parent: ApiMessage | undefined;
  /** Who has not seen it, separated by spaces so that props compare by value. Undefined until that is known. */
  unseen: string | undefined;
  /** The agents of the room. The same array for as long as they are the same. */
  names: string[];
  linked: boolean;
  asking: boolean;
  onReply(message: ApiMessage): void;
  onPin(message: ApiMessage): void;
}

function Receipts({ recipients, unseen }: { recipients: string[]; unseen: string[] }) {
  const seen = recipients.filter((name) => !unseen.includes(name) && name !== HUMAN);
  if (seen.length + unseen.length === 0) return null;
  return (
    <p class="receipts">
      {seen.length > 0 && (
        <span class="seen">
          <Icon name="check" />
          Seen by {someNames(seen)}
        </span>
      )}{' '}
      {unseen.length > 0 && (
        <span>
          <Icon name="clock" />
          Not yet seen by {someNames(unseen)}
        </span>
      )}
    </p>
  );
}

interface PlainText {
  plain: boolean;
  setPlain(plain: boolean): void;
}

function Toolbar({ message, onReply, onPin, plain, setPlain }: Props & PlainText) {
  const { id, content, origin } = message;
  return (
    <div class="message-tools">
      <button
        type="button"
        class="icon-button"
        aria-label={`Reply to #${id}`}
        title="Reply"
        onClick={() => onReply(message)}
      >
        <Icon name="reply" />
      </button>
      <button type="button" class="icon-button" aria-label={`Pin #${id}`} title="Pin" onClick={() => onPin(message)}>
        <Icon name="pin" />
      </button>
      {origin !== 'notice' && (
        <button
          type="button"
          class="icon-button"
          aria-label={`Plain text of #${id}`}
          aria-pressed={plain}
          title="Plain text"
          onClick={() => setPlain(!plain)}
        >
          <Icon name="code" />
        </button>
      )}
      <CopyButton label={`Copy #${id}`} text={content} />
    </div>
  );
}

function row(props: Props & PlainText) {
  const { room, message, parent, unseen, names, linked, asking, plain } = props;
  const { id, origin, sender, author, content, timestamp, type, metadata, to, replyTo, recipients } = message;
  const common = { 'data-id': id, tabIndex: -1, 'aria-current': linked || undefined };
  const stamp = (
    <a class="stamp" href={linkTo(room, id)} title={`${day(timestamp)}, ${clock(timestamp)}`}>
      {clock(timestamp)} · #{id}
    </a>
  );
  if (origin === 'notice' && !to?.length) {
    return (
      <div class="notice" {...common}>
        <span>{visible(content)}</span> {stamp}
      </div>
    );
  }
  return (
    <article class={`message ${asking ? 'asking' : ''} ${origin === 'notice' ? 'from-system' : ''}`} {...common}>
      <Avatar name={sender} />
      <div class="message-body">
        <div class="byline">
          <strong>{visible(sender)}</strong>{' '}
          {author && author !== sender && (origin !== 'human' || plain) && <span>({visible(author)}) </span>}
          {to && to.length > 0 && <span>to {visible(someNames(to))} </span>}
          {(origin === 'script' || origin === 'import') && <span class="tag">{origin}</span>}
          {type !== 'text' && origin !== 'notice' && <span class="tag">{type}</span>}
          {asking && <span class="tag waiting">Needs your answer</span>} {stamp}
        </div>
        {replyTo !== undefined && (
          <a class="parent" href={linkTo(room, replyTo)}>
            <Icon name="reply" />
            <span class="clip">
              {parent ? `${visible(parent.sender)}: ${firstLine(parent.content)}` : `In reply to #${replyTo}`}
            </span>
          </a>
        )}
        <MessageFold text={content}>
          {plain || origin === 'notice' ? (
            <p class={plain ? 'literal plain-text' : 'literal'}>{visible(content)}</p>
          ) : (
            <Markdown text={content} names={names} />
          )}
        </MessageFold>
        {metadata && (
          <details class="metadata">
            <summary>Metadata</summary>
            <pre>{visible(JSON.stringify(metadata, null, 2))}</pre>
          </details>
        )}
        {unseen !== undefined && <Receipts recipients={recipients} unseen={unseen.split(' ').filter(Boolean)} />}
      </div>
      <Toolbar {...props} />
    </article>
  );
}

/** Drawn again only when a prop changes, so that a new message costs the same however many are shown. */
export function Message(props: Props) {
  const [plain, setPlain] = useState(false);
  return useMemo(() => row({ ...props, plain, setPlain }), [...Object.values(props), plain]);
}
