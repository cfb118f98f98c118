import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Overview } from '../../src/http/types/overview.js';
import type { Connection } from '../data/live.js';
import { countNeeds } from '../data/needs.js';
import { linkTo, NEEDS_LINK, type Route } from '../data/route.js';
import { ago, counted, matches } from '../text/format.js';
import { Filter, Icon } from './parts.js';

const FEW_ROOMS = 6;
const CONNECTION = { connecting: 'Connecting', live: 'Live', lost: 'Offline', locked: 'Locked' };

interface Props {
  overview: Overview | undefined;
  labels: Map<number, string>;
  route: Route;
  connection: Connection;
}

export function Sidebar({ overview, labels, route, connection }: Props) {
  const [filter, setFilter] = useState('');
  const byKey = new Map(overview?.rooms.map((room) => [room.key, room]));
  const rooms = [...labels.keys()].flatMap((key) => byKey.get(key) ?? []).filter(({ path }) => matches(filter, path));
  const needs = countNeeds(overview);
  const list = useRef<HTMLUListElement>(null);
  useLayoutEffect(() => {
    const current = list.current?.querySelector<HTMLElement>('[aria-current]');
    // Not scrollIntoView, which would also move the place from which Tab starts.
    if (list.current && current) list.current.scrollTop = current.offsetTop - list.current.clientHeight / 2;
  }, [labels, route.room]);
  return (
    <header class="sidebar">
      {route.room !== undefined && !route.view && (
        <button
          type="button"
          class="button skip"
          onClick={() => document.querySelector<HTMLElement>('.composer textarea')?.focus()}
        >
          Skip to writing
        </button>
      )}
      <p class="brand">
        <img src="icon.svg" alt="" width="24" height="24" />
        <span>agent-messaging</span>
      </p>
      <a class="place needs-link" href={NEEDS_LINK} aria-current={route.needs ? 'page' : undefined}>
        <Icon name="inbox" />
        Needs you {needs > 0 && <span class="count">{needs}</span>}
      </a>
      <nav aria-label="Rooms">
        <p class="label" aria-hidden="true">
          Rooms
        </p>
        {(labels.size > FEW_ROOMS || filter) && <Filter label="Filter rooms" value={filter} onChange={setFilter} />}
        {filter && rooms.length === 0 && <p class="none">No room matches.</p>}
        <ul ref={list}>
          {rooms.map(({ key, path, agents, activeAt }) => (
            <li key={key}>
              <a class="place" href={linkTo(key)} title={path} aria-current={key === route.room ? 'page' : undefined}>
                <span class={`dot ${agents.length > 0 ? 'active' : 'away'}`} />
                <span class="place-text">
                  <span class="clip">{labels.get(key)}</span>{' '}
                  <small>
                    {agents.length > 0 ? counted(agents.length, 'agent') : 'No agents'} · {ago(activeAt)}
                  </small>
                </span>
              </a>
            </li>
          ))}
        </ul>
      </nav>
      <p class="connection">
        <span class={`dot ${connection === 'live' ? 'active' : 'waiting'}`} />
        {CONNECTION[connection]}
      </p>
    </header>
  );
}
