import { useState } from 'preact/hooks';
import type { Need, Overview } from '../../src/http/api-types.js';
import { useAction } from '../data/action.js';
import { api } from '../data/api.js';
import { headline, needKey } from '../data/needs.js';
import { linkTo } from '../data/route.js';
import { ago, roomName, someNames, visible } from '../text/format.js';
import { Markdown } from '../text/markdown.js';
import { Composer } from './composer.js';
import { Avatar, Blank, Failure } from './parts.js';

function NotificationSwitch() {
  const [permission, setPermission] = useState('Notification' in window ? Notification.permission : undefined);
  if (!permission) return null;
  if (permission !== 'default')
    return <p class="facts">Desktop notifications are {permission === 'granted' ? 'on' : 'blocked'}</p>;
  return (
    <button type="button" class="button" onClick={async () => setPermission(await Notification.requestPermission())}>
      Turn on notifications
    </button>
  );
}

function Card({ need, room }: { need: Need; room: Overview['rooms'][number] | undefined }) {
  const { busy, error, run } = useAction();
  const mail = need.kind === 'mail' ? need : undefined;
  const who = need.kind === 'mail' ? [need.sender] : need.kind === 'paused' ? [need.agent] : need.sides.flat();
  const prompt = `${mail ? 'Answer' : 'Write to'} ${who.join(' and ')}`;
  return (
    <li class="card">
      <div class="card-head">
        <Avatar name={who[0] ?? ''} />
        <div>
          <h2>{visible(headline(need))}</h2>
          <p class="facts">
            <a href={linkTo(need.room, mail?.id)}>
              {room ? roomName(room.path) : 'Open the room'}
              {mail && ` #${mail.id}`}
            </a>
            {mail && ` · ${ago(mail.timestamp)}`}
          </p>
        </div>
        {mail ? (
          <button
            type="button"
            class="button small"
            aria-label={`Dismiss #${mail.id}`}
            aria-busy={busy}
            onClick={() => run(() => api.dismiss(mail.room, mail.id))}
          >
            Dismiss
          </button>
        ) : (
          <span class={`tag ${need.kind}`}>{need.kind}</span>
        )}
      </div>
      {mail && <Markdown text={mail.content} />}
      {need.kind === 'paused' && (
        <p>It reached the wake limit, so other agents no longer wake it. A message from you does.</p>
      )}
      {need.kind === 'conflict' && (
        <p>
          Their changes to <code>{visible(someNames(need.paths, 10))}</code> will not merge cleanly.
        </p>
      )}
      <Failure error={error} />
      <Composer
        room={need.room}
        draft={needKey(need)}
        names={room?.agents ?? []}
        label={prompt}
        placeholder={prompt}
        address={mail ? { replyTo: mail.id } : { to: who }}
      />
    </li>
  );
}

export function Needs({ overview: { needs, rooms } }: { overview: Overview }) {
  return (
    <section class="needs" aria-label="Needs you">
      <div class="bar">
        <div class="bar-title">
          <h1>Needs you</h1>
          <p>Across all rooms</p>
        </div>
        <NotificationSwitch />
      </div>
      {needs.length === 0 ? (
        <Blank title="Nothing needs you">
          <p>Mail to you, paused agents and merge conflicts appear here.</p>
        </Blank>
      ) : (
        <ul class="cards">
          {needs.map((need) => (
            <Card key={needKey(need)} need={need} room={rooms.find(({ key }) => key === need.room)} />
          ))}
        </ul>
      )}
    </section>
  );
}
