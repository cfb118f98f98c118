import { useEffect, useState } from 'preact/hooks';
import type { Overview } from '../../src/http/types/overview.js';
import type { ApiBoard, RoomState } from '../../src/http/types/room.js';
import { credentials } from './access.js';
import { parameters } from './api.js';
import { readEvents, type ServerEvent } from './events.js';

/** Two pings missed, and a little more. */
const SILENCE_MS = 35_000;
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 3000;
/** A browser allows six connections to a host, so a tab out of sight only looks in now and then. */
const HIDDEN_POLL_MS = 5000;

export type Connection = 'connecting' | 'live' | 'lost' | 'locked';

interface Live {
  connection: Connection;
  overview?: Overview | undefined;
  room?: RoomState | undefined;
  board?: ApiBoard | undefined;
}

function changeOf({ name, data }: ServerEvent): Partial<Live> {
  if (name === 'overview') return { connection: 'live', overview: JSON.parse(data) as Overview };
  return name === 'room' || name === 'board' ? { [name]: JSON.parse(data) } : {};
}

/** Keeps a stream open until the returned function is called. */
function subscribe(key: number | undefined, report: (change: Partial<Live>) => void): () => void {
  let stream: AbortController | undefined;
  let timer: number | undefined;
  let delay = FIRST_RETRY_MS;

  function after(ms: number, action: () => void): void {
    clearTimeout(timer);
    timer = setTimeout(action, ms);
  }

  function fail(connection: Connection = 'lost'): void {
    stream?.abort();
    report({ connection });
    after(delay, open);
    delay = Math.min(delay * 2, LAST_RETRY_MS);
  }

  /** Reads one stream to its end, and says how things then stand. */
  async function read(signal: AbortSignal): Promise<Connection> {
    const response = await fetch(`/api/events?${parameters({ room: key })}`, { headers: credentials(), signal });
    if (!response.ok || !response.body) return response.status === 401 ? 'locked' : 'lost';
    for await (const event of readEvents(response.body)) {
      if (signal.aborted) break;
      delay = FIRST_RETRY_MS;
      after(SILENCE_MS, fail);
      report(changeOf(event));
      if (event.name === 'ping' && document.hidden) {
        stream?.abort();
        after(HIDDEN_POLL_MS, open);
      }
    }
    return 'lost';
  }

  async function open(): Promise<void> {
    stream?.abort();
    stream = new AbortController();
    const { signal } = stream;
    after(SILENCE_MS, fail);
    const connection = await read(signal).catch((): Connection => 'lost');
    if (!signal.aborted) fail(connection);
  }

  void open();
  document.addEventListener('visibilitychange', open);
  return () => {
    document.removeEventListener('visibilitychange', open);
    clearTimeout(timer);
    stream?.abort();
  };
}

/** What the server pushes. A ping renders the page too, which keeps "5 min" true. */
export function useLive(key: number | undefined): Live {
  const [live, setLive] = useState<Live>({ connection: 'connecting' });
  useEffect(() => subscribe(key, (change) => setLive((before) => ({ ...before, ...change }))), [key]);
  return {
    ...live,
    room: live.room?.key === key ? live.room : undefined,
    board: live.board?.key === key ? live.board : undefined,
  };
}
