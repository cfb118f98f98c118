import { useCallback, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { ApiMessage, Need, Overview, RoomState } from '../../src/http/api-types.js';
import { changeDraft } from '../data/drafts.js';
import { goTo, linkTo, type Route } from '../data/route.js';
import { firstLine, roomName, visible } from '../text/format.js';
import { Agents } from './agents.js';
import { Claims, Overlaps } from './claims.js';
import { Composer } from './composer.js';
import { Conversation } from './conversation.js';
import { Search } from './search.js';

interface Props {
  listed: Overview['rooms'][number];
  state: RoomState | undefined;
  route: Route;
  needs: Need[];
}

export function Room({ listed: { key, path, agents }, state, route, needs }: Props) {
  // Where the details do not fit beside the conversation, they take its place.
  const [details, setDetails] = useState(false);
  useLayoutEffect(() => setDetails(false), [route]);
  const chat = useRef<HTMLDivElement>(null);
  const draft = `room ${key} ${path}`;
  const reply = useCallback(
    ({ id, sender, content }: ApiMessage) => {
      changeDraft(draft, { reply: { id, sender, excerpt: firstLine(content) } });
      chat.current?.querySelector('textarea')?.focus();
    },
    [draft],
  );
  const asking = needs.flatMap((need) => (need.kind === 'mail' && need.room === key ? need.id : []));

  return (
    <>
      <div class="bar">
        <div class="bar-title">
          <h1 class="clip">{roomName(path)}</h1>
          <p class="clip" title={path}>
            {visible(path)}
          </p>
        </div>
        <Search room={key} onJump={() => setDetails(false)} />
        <button
          type="button"
          class="button details-toggle"
          aria-expanded={details}
          onClick={() => setDetails(!details)}
        >
          Details
        </button>
      </div>
      <div class={details ? 'room with-details' : 'room'}>
        <div class="chat" ref={chat}>
          <Conversation room={key} state={state} route={route} asking={asking} onReply={reply} />
          <Composer
            room={key}
            draft={draft}
            names={agents}
            placeholder="Write to every agent, or @ one"
            onSent={() => goTo(linkTo(key))}
          />
        </div>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
        <div class="details" tabIndex={0}>
          {state && (
            <>
              <Agents agents={state.agents} />
              <Claims room={key} claims={state.claims} />
              <Overlaps overlaps={state.overlaps} />
            </>
          )}
        </div>
      </div>
    </>
  );
}
