import type { SSEStreamingApi } from 'hono/streaming';
import { steadyNow } from '../base/clock.js';
import { wellFormedJson } from '../base/text.js';
import { type Context, pinStore } from '../core/config/context.js';
import { changes } from '../core/rooms/changes.js';
import { type Endangered, needsOfKind } from '../core/views/need.js';
import { overlapRefresher } from '../core/views/overlap-refresh.js';
import { viewDashboard } from '../core/views/overview.js';
import { pingStore } from '../core/views/room-views.js';
import { board, overview, roomState } from './views.js';

const PING_MS = 15_000;
/** A busy room is reported this often at most. */
const PAUSE_MS = 50;
/** No room has this key, so a page that shows none is served by the poll alone. */
const NO_ROOM = 0;

/** Pushes the overview and a room's state whenever they change. A failure ends the stream, and the page reconnects. */
export async function pushChanges(
  {
    context,
    endangered,
    stopping,
  }: { context: Context; endangered: () => Promise<Endangered[]>; stopping: AbortSignal },
  room: number | undefined,
  stream: SSEStreamingApi,
): Promise<void> {
  const gone = new AbortController();
  const stop = (): void => gone.abort();
  stream.onAbort(stop);
  stopping.addEventListener('abort', stop);
  const sent = new Map<string, string>();
  async function push(event: string, value: unknown): Promise<void> {
    const data = wellFormedJson(JSON.stringify(value));
    if (sent.get(event) !== data) await stream.writeSSE({ event, data });
    sent.set(event, data);
  }

  try {
    await pingStore(context);
    const store = pinStore(context.store);
    const refreshOverlaps = overlapRefresher(context);
    for await (const _ of changes(store, room ?? NO_ROOM, gone.signal)) {
      const { all, view } = await viewDashboard(context, store, room, await endangered());
      refreshOverlaps([
        ...(view ? [view.room.key] : []),
        ...needsOfKind(all.needs, 'conflict').map((conflict) => conflict.room),
      ]);
      await push('overview', overview(all));
      if (view) {
        await push('room', roomState(view));
        await push('board', board(view));
      }
      await push('ping', Math.floor(steadyNow() / PING_MS));
      await stream.sleep(PAUSE_MS);
    }
  } finally {
    stopping.removeEventListener('abort', stop);
  }
}
