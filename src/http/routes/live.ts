import { Hono } from 'hono';
import { streamSSE } from 'hono/streaming';
import { explain } from '../../base/errors.js';
import type { Context } from '../../core/config/context.js';
import { toInteger, toPastTime } from '../../core/values.js';
import { conflictChanges } from '../../core/views/conflict-changes.js';
import { digestOfRoom } from '../../core/views/digest.js';
import { endangeredWatcher } from '../../core/views/endangered.js';
import { pushChanges } from '../events.js';
import { optional, roomOf } from '../requests.js';
import type { ConflictChanges } from '../types/room.js';
import { apiDigest } from '../views.js';

export function watching(context: Context, stopping: AbortSignal): Hono {
  const endangered = endangeredWatcher(context);
  return new Hono()
    .get('/events', (c) => {
      const room = optional(c.req.query('room'), (value) => toInteger('room', value, 1));
      return streamSSE(c, (stream) =>
        pushChanges({ context, endangered, stopping }, room, stream).catch(
          (error) => void process.stderr.write(`${explain(error)}\n`),
        ),
      );
    })
    .get('/rooms/:key/digest', async (c) => {
      const since = toPastTime('since', c.req.query('since') ?? '1d', Date.now());
      return c.json(apiDigest(await digestOfRoom(context, await roomOf(context, c.req), since, 'person')));
    })
    .get('/rooms/:key/conflict', async (c) => {
      const { one = '', other = '', path = '' } = c.req.query();
      const sides = await conflictChanges(context, await roomOf(context, c.req), { agents: [one, other], path });
      return c.json({
        sides: sides.map((side) => ({ ...side, text: side.text.toWellFormed() })),
      } satisfies ConflictChanges);
    });
}
