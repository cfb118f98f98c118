import type { SSEStreamingApi } from 'hono/streaming';
import { steadyNow } from '../base/clock.js';
import type { Context } from '../core/config/context.js';
import { changes } from '../core/rooms/changes.js';
import { catchUp } from '../core/upkeep/housekeeping.js';
import { everything, roomView } from '../core/views/overview.js';
import { overview, roomState } from './views.js';

const PING_MS = 15_000;
/** A busy room is reported this often at most. */
const PAUSE_MS = 50;
/** No room has this key, so a page that shows none is served by the poll alone. */
const NO_ROOM = 0;

/** Pushes the overview and a room's state whenever they change. A failure ends the stream, and the page reconnects. */
export async function pushChanges(
  { store }: Context,
  room: number | undefined,
  stream: SSEStreamingApi,
  stopping: AbortSignal,
): Promise<void> {
  const gone = new AbortController();
  const stop = (): void => gone.abort();
  stream.onAbort(stop);
  stopping.addEventListener('abort', stop);
  const sent = new Map<string, string>();
  async function push(event: string, value: unknown): Promise<void> {
    const data = JSON.stringify(value);
    if (sent.get(event) !== data) await stream.writeSSE({ event, data });
    sent.set(event, data);
  }

  try {
    for await (const _ of changes(store, room ?? NO_ROOM, gone.signal)) {
      await catchUp(store);
      const { all, view } = await store.read(async (tx) => {
        const all = await everything(tx);
        return {
          all,
          view: room !== undefined && all.rooms.some(({ key }) => key === room) ? await roomView(tx, room) : undefined,
        };
      });
      await push('overview', overview(all));
      if (view) await push('room', roomState(view));
      await push('ping', Math.floor(steadyNow() / PING_MS));
      await stream.sleep(PAUSE_MS);
    }
  } finally {
    stopping.removeEventListener('abort', stop);
  }
}
