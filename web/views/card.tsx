// One thing that needs the person.
import { useState } from 'preact/hooks';
import type { Need, Terminal } from '../../src/core/views/need.js';
import type { Posted } from '../../src/http/types/sending.js';
import { headline, needKey } from '../data/needs.js';
import { linkTo } from '../data/route.js';
import { steering } from '../data/steering.js';
import { ago, span, visible } from '../text/format.js';
import { Markdown } from '../text/markdown.js';
import { ActionButton } from './action.js';
import { Composer } from './composer.js';
import { LostLines } from './lost-lines.js';
import { ConflictLink } from './overlaps.js';
import { Avatar, Paths } from './parts.js';

const MOST_CONFLICTS = 10;

function isLong(text: string): boolean {
  return text.length > 900 || text.split('\n').length > 12;
}

function Mail({ content }: { content: string }) {
  const [whole, setWhole] = useState(false);
  if (!isLong(content)) return <Markdown text={content} />;
  return (
    <div>
      {whole ? (
        <Markdown text={content} />
      ) : (
        <p class="literal">{visible(content.slice(0, 600).split('\n').slice(0, 8).join('\n'))}…</p>
      )}
      <button type="button" class="button small" aria-expanded={whole} onClick={() => setWhole(!whole)}>
        {whole ? 'Show less' : 'Show the whole mail'}
      </button>
    </div>
  );
}

function WhereToGo({ terminal: { agent, client, directory }, to }: { terminal: Terminal; to: string }) {
  return (
    <p>
      To {to}, go to {agent}'s terminal: <strong>{visible(client)}</strong> in <code>{visible(directory)}</code>
    </p>
  );
}

function Body({ need }: { need: Need }) {
  switch (need.kind) {
    case 'mail':
      return <Mail content={need.content} />;
    case 'paused':
      return (
        <>
          <p>
            It reached the wake limit, so other agents' mail no longer keeps it going.{' '}
            {need.wakeable
              ? 'A message from you does.'
              : 'Its client cannot be woken, so a message waits for its next prompt.'}
          </p>
          {!need.wakeable && <WhereToGo terminal={need} to="prompt it" />}
        </>
      );
    case 'blocked':
    case 'failed':
      return (
        <>
          {need.detail && <pre>{visible(need.detail)}</pre>}
          <WhereToGo terminal={need} to={need.kind === 'blocked' ? 'answer it' : 'see why'} />
          {need.kind === 'failed' && (
            <p>
              {need.wakeable
                ? 'A message from you wakes it for another try.'
                : 'Its client cannot be woken, so prompt it there.'}
            </p>
          )}
        </>
      );
    case 'task':
      return (
        <p>
          Its state: {visible(need.why)}. <a href={linkTo(need.room, 'tasks')}>Open the tasks</a>
        </p>
      );
    case 'unlanded':
      return (
        <>
          <p>
            {need.commits === 1 ? '1 commit is' : `${need.commits} commits are`} not on{' '}
            <code>{visible(need.onto)}</code>. The latest: <q>{visible(need.subject)}</q>
          </p>
          {need.conflicts?.length === 0 && <p>It merges cleanly.</p>}
          {need.conflicts && need.conflicts.length > 0 && (
            <p>
              It would conflict in: <Paths paths={need.conflicts} most={MOST_CONFLICTS} />
            </p>
          )}
        </>
      );
    case 'trouble':
      return <p>{visible(need.text)}</p>;
    case 'left':
    case 'lost':
      return (
        <>
          <p>
            In <code>{visible(need.directory)}</code>: <Paths paths={need.paths} most={10} />
          </p>
          {need.kind === 'left' && need.lastWords && <q>{visible(need.lastWords)}</q>}
          {need.kind === 'left' && <p>Commit or discard them, or have an agent there finish them.</p>}
          {need.kind === 'lost' && (
            <p>
              {need.restore
                ? 'No commit has it. Restoring it keeps all later lines.'
                : need.account
                  ? `No commit has it. Run status as ${visible(need.account)} to see how to put it back.`
                  : 'No commit has it, and no copy is saved.'}
            </p>
          )}
          {need.kind === 'lost' && need.restore && !need.dismiss && <LostLines need={need} />}
          {need.kind === 'lost' && need.restore && <pre class="command">{visible(need.restore)}</pre>}
        </>
      );
    case 'conflict':
      return (
        <div>
          Their changes will not merge cleanly. See both sides of:{' '}
          <span class="paths">
            {need.paths.slice(0, MOST_CONFLICTS).map((path) => (
              <ConflictLink key={path} room={need.room} between={need} path={path} />
            ))}
            {need.paths.length > MOST_CONFLICTS &&
              `and ${need.paths.length - MOST_CONFLICTS} more, under the room's overlaps`}
          </span>
        </div>
      );
  }
}

/** Those whom a message from the card would reach now, or should wait for. */
function addressees(need: Need): string[] {
  if (need.kind === 'mail') return [need.sender];
  if (need.kind === 'conflict') return need.sides.flat();
  return need.kind === 'paused' || (need.kind === 'failed' && need.wakeable) ? [need.agent] : [];
}

function when(need: Need): string {
  const time = need.kind === 'mail' ? need.timestamp : 'since' in need ? need.since : null;
  if (time === null) return '';
  return need.kind === 'blocked' ? ` · for ${span(Date.now() - time)}` : ` · ${ago(time)}`;
}

function Corner({ need }: { need: Need }) {
  if (need.kind === 'mail')
    return (
      <ActionButton
        label={`Dismiss #${need.id}`}
        question={need.waiting ? `End ${need.sender}'s wait without an answer?` : undefined}
        act={() => steering.dismiss(need.room, need.id)}
      >
        Dismiss
      </ActionButton>
    );
  if (need.kind !== 'left' && need.kind !== 'lost' && need.kind !== 'unlanded')
    return <span class={`tag ${need.kind}`}>{need.kind}</span>;
  return (
    <ActionButton label={`Dismiss ${need.agent}'s ${need.kind} work`} act={() => steering.dismissWork(need)}>
      Dismiss
    </ActionButton>
  );
}

interface Props {
  need: Need;
  /** Its cause is gone. */
  isOver: boolean;
  room: string;
  names: string[];
  onSent(posted: Posted): void;
}

export function Card({ need, isOver, room, names, onSent }: Props) {
  const id = need.kind === 'mail' ? need.id : undefined;
  const who = addressees(need);
  const prompt = `${id ? 'Answer' : 'Write to'} ${new Intl.ListFormat('en').format(who)}`;
  return (
    <li class={`card ${need.kind}`}>
      <div class="card-head">
        <Avatar name={'agent' in need ? need.agent : (who[0] ?? 'System')} />
        <div>
          <h2>{visible(headline(need))}</h2>
          <p class="facts">
            <a href={linkTo(need.room, id)}>
              {room}
              {id && ` #${id}`}
            </a>
            {when(need)}
          </p>
        </div>
        {isOver ? <span class="tag">over</span> : <Corner need={need} />}
      </div>
      {isOver ? (
        <p>This no longer needs you. The card stays until you send or delete what you wrote.</p>
      ) : (
        <Body need={need} />
      )}
      {who.length > 0 && (
        <Composer
          room={need.room}
          draft={needKey(need)}
          names={names}
          label={prompt}
          placeholder={prompt}
          address={id ? { replyTo: id } : { to: who }}
          onSent={onSent}
        />
      )}
    </li>
  );
}
