import { useCallback, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Need } from '../../src/core/views/need.js';
import type { ApiMessage } from '../../src/http/types/messages.js';
import type { Overview } from '../../src/http/types/overview.js';
import type { ApiTask, RoomState } from '../../src/http/types/room.js';
import { changeDraft } from '../data/drafts.js';
import { goTo, linkTo, type Route } from '../data/route.js';
import { firstLine } from '../text/format.js';
import { Agents } from './agents.js';
import { Board } from './board.js';
import { Changes } from './changes.js';
import { Claims } from './claims.js';
import { Composer } from './composer.js';
import { Conversation } from './conversation.js';
import { Digest } from './digest.js';
import { Overlaps } from './overlaps.js';
import { Clipped } from './parts.js';
import { Pins, pinDraft } from './pins.js';
import { Search } from './search.js';

interface Props {
  listed: Overview['rooms'][number];
  label: string;
  state: RoomState | undefined;
  tasks: ApiTask[] | undefined;
  route: Route;
  needs: Need[];
}

function Tabs({ room, route, tasks }: { room: number; route: Route; tasks: ApiTask[] }) {
  const unfinished = tasks.filter(({ column }) => column !== 'done' && column !== 'cancelled').length;
  const tab = (view: Route['view'], title: string, count = 0) => (
    <a href={linkTo(room, view)} aria-current={route.view === view ? 'page' : undefined}>
      {title} {count > 0 && <span class="tag">{count}</span>}
    </a>
  );
  return (
    <nav class="tabs" aria-label="Views">
      {tab(undefined, 'Conversation')}
      {tab('changes', 'Changes')}
      {tab('tasks', 'Tasks', unfinished)}
      {tab('digest', 'Digest')}
    </nav>
  );
}

/** Each is a scroll area of its own, so that a long one does not push the others out of sight. */
function Details({ state }: { state: RoomState | undefined }) {
  return (
    <div class="details">
      {state && (
        <>
          <Agents state={state} />
          <Claims state={state} />
          <Overlaps state={state} />
        </>
      )}
    </div>
  );
}

export function Room({ listed: { key, path, agents }, label, state, tasks = [], route, needs }: Props) {
  // Where the details do not fit beside the conversation, they take its place.
  const [details, setDetails] = useState(false);
  useLayoutEffect(() => setDetails(false), [route]);
  const [pinning, setPinning] = useState(0);
  const chat = useRef<HTMLDivElement>(null);
  const draft = `room ${key} ${path}`;
  const reply = useCallback(
    ({ id, sender, content }: ApiMessage) => {
      changeDraft(draft, { reply: { id, sender, excerpt: firstLine(content) } });
      chat.current?.querySelector('textarea')?.focus();
    },
    [draft],
  );
  const pin = useCallback(
    ({ content }: ApiMessage) => {
      changeDraft(pinDraft(draft), { text: content.replace(/\s+/g, ' ').trim() });
      setPinning((count) => count + 1);
    },
    [draft],
  );
  const isWide = route.view === 'tasks' || route.view === 'changes';
  const own = needs.filter((need) => need.room === key);
  const asking = own.flatMap((need) => (need.kind === 'mail' ? need.id : []));
  const names = state?.agents.map(({ name }) => name) ?? agents;

  return (
    <>
      <div class="bar">
        <div class="bar-title">
          <h1 class="clip">{label}</h1>
          <p>
            <Clipped text={path} />
          </p>
        </div>
        <Tabs room={key} route={route} tasks={tasks} />
        <Search room={key} onJump={() => setDetails(false)} />
        {!isWide && (
          <button
            type="button"
            class="button details-toggle"
            aria-expanded={details}
            onClick={() => setDetails(!details)}
          >
            Details
          </button>
        )}
      </div>
      <div class={`room ${details ? 'with-details' : ''} ${isWide ? 'wide' : ''}`}>
        <div class="main">
          {state && route.view !== 'changes' && (
            <Pins state={state} draft={pinDraft(draft)} asked={pinning} onAsk={(open) => setPinning(Number(open))} />
          )}
          {route.view === 'tasks' && <Board room={key} draft={draft} tasks={tasks} names={names} opened={route.task} />}
          {route.view === 'changes' && <Changes room={key} />}
          {route.view === 'digest' && state && <Digest state={state} tasks={tasks} needs={own} />}
          {/* It stays behind the other views, so that the reader comes back to the same place. */}
          <div class="chat" ref={chat} hidden={route.view !== undefined}>
            <Conversation room={key} state={state} route={route} asking={asking} onReply={reply} onPin={pin} />
            <Composer
              room={key}
              draft={draft}
              names={names}
              placeholder="Write to every agent, or @ one"
              onSent={() => chat.current && goTo(linkTo(key))}
            />
          </div>
        </div>
        {!isWide && <Details state={state} />}
      </div>
    </>
  );
}
