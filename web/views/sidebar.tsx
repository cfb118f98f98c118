import type { Overview } from '../../src/http/api-types.js';
import type { Connection } from '../data/live.js';
import { linkTo, NEEDS_LINK, type Route } from '../data/route.js';
import { ago, counted, roomName } from '../text/format.js';
import { Icon } from './parts.js';

const CONNECTION = { connecting: 'Connecting', live: 'Live', lost: 'Offline', locked: 'Locked' };

interface Props {
  overview: Overview | undefined;
  route: Route;
  connection: Connection;
}

export function Sidebar({ overview, route, connection }: Props) {
  const { rooms = [], needs = [] } = overview ?? {};
  return (
    <header class="sidebar">
      {route.room !== undefined && (
        <button type="button" class="button skip" onClick={() => document.querySelector('textarea')?.focus()}>
          Skip to writing
        </button>
      )}
      <p class="brand">
        <img src="icon.svg" alt="" width="24" height="24" />
        <span>agent-messaging</span>
      </p>
      <a class="place needs-link" href={NEEDS_LINK} aria-current={route.needs ? 'page' : undefined}>
        <Icon name="inbox" />
        Needs you {needs.length > 0 && <span class="count">{needs.length}</span>}
      </a>
      <nav aria-label="Rooms">
        <p class="label" aria-hidden="true">
          Rooms
        </p>
        <ul>
          {rooms.map(({ key, path, agents, activeAt }) => (
            <li key={key}>
              <a class="place" href={linkTo(key)} title={path} aria-current={key === route.room ? 'page' : undefined}>
                <span class={`dot ${agents.length > 0 ? 'active' : 'away'}`} />
                <span class="place-text">
                  <span class="clip">{roomName(path)}</span>{' '}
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
