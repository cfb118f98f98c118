import { useLayoutEffect, useMemo, useReducer, useRef, useState } from 'preact/hooks';
import type { ApiMessage } from '../../src/http/types/messages.js';
import type { RoomState } from '../../src/http/types/room.js';
import { Feed } from '../data/feed.js';
import { goTo, linkTo, type Route } from '../data/route.js';
import { Scroller } from '../data/scroller.js';
import { day, sameDay } from '../text/format.js';
import { EmptyConversation } from './conversation-empty.js';
import { ConversationKeys } from './conversation-keys.js';
import { Message } from './message.js';
import { Icon } from './parts.js';

interface Props {
  room: number;
  state: RoomState | undefined;
  route: Route;
  /** The messages that wait for the person's answer. */
  asking: number[];
  onReply(message: ApiMessage): void;
  onPin(message: ApiMessage): void;
}

/** The room's state says nothing of a message that is newer than it, or of an agent that the room no longer lists. */
function yetToSee({ id, unseenBy }: ApiMessage, { lastId, unseen, agents }: RoomState): string[] {
  if (id > lastId) return unseenBy;
  const unlisted = unseenBy.filter((name) => !agents.some((agent) => agent.name === name));
  return [...new Set([...(unseen[id] ?? []), ...unlisted])];
}

export function Conversation({ room, state, route, asking, onReply, onPin }: Props) {
  const [, redraw] = useReducer<number, undefined>((count) => count + 1, 0);
  const [feed] = useState(() => new Feed(room, () => redraw(undefined)));
  const [scroller] = useState(() => new Scroller());
  const [keys] = useState(() => new ConversationKeys(scroller));
  const end = useRef<HTMLSpanElement>(null);
  const log = useRef<HTMLDivElement>(null);
  const target = useRef<number | undefined>(undefined);
  const drawnCurrent = useRef(false);

  const { firstId = 0, lastId = 0 } = state ?? {};
  const { stretch } = feed;
  const messages = stretch?.messages.filter(({ id }) => id >= firstId) ?? [];
  const behind = stretch ? Math.max(0, lastId - stretch.upTo) : 0;
  const byId = new Map(messages.map((message) => [message.id, message]));
  const agents = state?.agents.map(({ name }) => name) ?? [];
  const names = useMemo(() => agents, [agents.join(' ')]);

  // Now, while the DOM is still the one that the reader has been looking at.
  scroller.measure(drawnCurrent.current);
  keys.measure();

  /** Goes to a message, or follows the newest. */
  function show(id: number | undefined): void {
    target.current = id;
    scroller.following = id === undefined;
    const atHand = id === undefined ? stretch && behind === 0 : byId.has(id);
    if (!atHand || feed.opening) feed.open(id);
    redraw(undefined);
  }

  // Coming back from another view is no request to go anywhere.
  const visited = useRef<{ message: number | undefined; hasLeft: boolean } | undefined>(undefined);
  useLayoutEffect(() => {
    const last = visited.current;
    const staysPut = last && (route.view || (last.hasLeft && (route.message ?? last.message) === last.message));
    visited.current = { message: staysPut ? last.message : route.message, hasLeft: route.view !== undefined };
    if (!staysPut) show(route.message);
  }, [route]);

  useLayoutEffect(() => {
    scroller.element = log.current;
    keys.end = end.current;
    drawnCurrent.current = state !== undefined && behind === 0 && !feed.opening;
    scroller.restore();
    if (target.current !== undefined && !feed.opening && log.current?.clientHeight) {
      scroller.reveal(target.current);
      target.current = undefined;
    }
    keys.restore();
    void feed.advance(lastId, scroller.position);
  });

  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => {
      scroller.restore();
      redraw(undefined);
    });
    if (log.current) observer.observe(log.current);
    return () => observer.disconnect();
  }, []);

  const { following } = scroller;
  function onScroll(): void {
    scroller.measure(drawnCurrent.current);
    if (scroller.following !== following) redraw(undefined);
    void feed.advance(lastId, scroller.position);
  }

  /** What the reader unfolds must not be scrolled past by the next message. */
  function onClick({ target }: MouseEvent): void {
    if (target instanceof Element && target.closest('[aria-expanded="false"], summary')) scroller.following = false;
  }

  const missing =
    route.message !== undefined &&
    state &&
    (route.message < firstId || (route.message > lastId && !feed.opening && !byId.has(route.message)));
  const rows = messages.flatMap((message, index) => {
    const previous = messages[index - 1];
    const row = (
      <Message
        key={message.id}
        room={room}
        message={message}
        parent={message.replyTo === undefined ? undefined : byId.get(message.replyTo)}
        unseen={state && yetToSee(message, state).join(' ')}
        names={names}
        linked={message.id === route.message}
        asking={asking.includes(message.id)}
        onReply={onReply}
        onPin={onPin}
      />
    );
    if (previous && sameDay(previous.timestamp, message.timestamp)) return row;
    return [
      <p key={`day ${message.id}`} class="day">
        {day(message.timestamp)}
      </p>,
      row,
    ];
  });

  return (
    <div class="conversation">
      {missing && <p class="banner">Message #{route.message} is not among those this room keeps.</p>}
      {feed.error && <p class="banner">Messages could not be loaded. {feed.error}</p>}
      <div
        class="log"
        role="log"
        aria-label="Conversation"
        aria-live={following ? 'polite' : 'off'}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        ref={log}
        onScroll={onScroll}
        onClickCapture={onClick}
        onFocusIn={(event) => keys.onFocus(event)}
        onKeyDown={(event) => keys.onKeyDown(event, (to) => show(to === 'first' ? firstId : lastId))}
      >
        {stretch?.older && (messages[0]?.id ?? 0) > firstId && <p class="edge">Loading older messages…</p>}
        {state && firstId > lastId && <EmptyConversation state={state} />}
        {rows}
      </div>
      {/* biome-ignore lint/a11y: it only passes the focus on to a row */}
      <span tabIndex={0} ref={end} onFocus={(event) => keys.onFocus(event)} />
      {!following && messages.length > 0 && (behind > 0 || !scroller.atEnd) && (
        <button type="button" class="button latest" onClick={() => goTo(linkTo(room))}>
          <Icon name="down" />
          Jump to latest
        </button>
      )}
    </div>
  );
}
