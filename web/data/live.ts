import { useEffect, useState } from 'preact/hooks';
import type { Overview } from '../../src/http/types/overview.js';
import type { Board, RoomState } from '../../src/http/types/room.js';
import { lacksSecret } from './api.js';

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
  board?: Board | undefined;
}

/** Keeps a stream open until the returned function is called. It retries itself, since EventSource may give up. */
function subscribe(key: number | undefined, report: (change: Partial<Live>) => void): () => void {
  let source: EventSource | undefined;
  let timer: number | undefined;
  let delay = FIRST_RETRY_MS;
  let ended = false;

  function after(ms: number, action: () => void): void {
    clearTimeout(timer);
    timer = setTimeout(action, ms);
  }

  async function fail(): Promise<void> {
    const refused = source?.readyState === EventSource.CLOSED;
    source?.close();
    clearTimeout(timer);
    const locked = refused && (await lacksSecret());
    if (ended) return;
    report({ connection: locked ? 'locked' : 'lost' });
    after(delay, open);
    delay = Math.min(delay * 2, LAST_RETRY_MS);
  }

  function open(): void {
    source?.close();
    source = new EventSource(key === undefined ? '/api/events' : `/api/events?room=${key}`);
    source.onerror = fail;
    after(SILENCE_MS, fail);
    for (const name of ['overview', 'room', 'board', 'ping']) {
      source.addEventListener(name, ({ data }: MessageEvent<string>) => {
        delay = FIRST_RETRY_MS;
        after(SILENCE_MS, fail);
        if (name === 'overview') report({ connection: 'live', overview: JSON.parse(data) as Overview });
        else report(name === 'ping' ? {} : { [name]: JSON.parse(data) });
        if (name !== 'ping' || !document.hidden) return;
        source?.close();
        after(HIDDEN_POLL_MS, open);
      });
    }
  }

  open();
  document.addEventListener('visibilitychange', open);
  return () => {
    document.removeEventListener('visibilitychange', open);
    ended = true;
    clearTimeout(timer);
    source?.close();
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
