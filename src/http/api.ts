// The dashboard's routes. api-types.ts describes them.
import { Hono, type HonoRequest } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { streamSSE } from 'hono/streaming';
import { BadInput, explain } from '../base/errors.js';
import { isRecord } from '../base/files.js';
import type { Context } from '../core/config/context.js';
import { freeClaim, sendToRoom } from '../core/connections/person.js';
import { LIMITS } from '../core/limits.js';
import { cleanNames } from '../core/messages/addressing.js';
import { findMatches, type SearchResult, select } from '../core/messages/reading.js';
import { receiptsFor } from '../core/messages/receipts.js';
import { matcher } from '../core/messages/searching.js';
import { roomExists } from '../core/rooms/rooms.js';
import { toInteger, toList, toMessageId, toText } from '../core/values.js';
import { dismissMail } from '../core/views/overview.js';
import { describeSent } from '../render/sent.js';
import type { MessagePage, Posted } from './api-types.js';
import { pushChanges } from './events.js';
import { apiMessage } from './views.js';

function optional<T>(value: unknown, read: (value: unknown) => T): T | undefined {
  return (value ?? '') === '' ? undefined : read(value);
}

async function bodyOf(request: HonoRequest): Promise<Record<string, unknown>> {
  const body: unknown = await request.json().catch((error: unknown) => {
    if (!(error instanceof SyntaxError)) throw error;
  });
  if (!isRecord(body)) throw new BadInput('The request must hold a JSON object.', '');
  return body;
}

export function api(context: Context, stopping: AbortSignal): Hono {
  const { store } = context;

  async function roomOf(request: HonoRequest): Promise<number> {
    const key = toInteger('room', request.param('key' as never), 1);
    if (!(await roomExists(store, key)))
      throw new HTTPException(404, { message: 'There is no such room. Choose one from the list.' });
    return key;
  }

  async function page(room: number, { messages, more, warning }: SearchResult): Promise<MessagePage> {
    const receipts = await receiptsFor(store, room, messages);
    return { messages: messages.map((message) => apiMessage(message, receipts)), more, warning };
  }

  const bound = (request: HonoRequest, name: string): number | undefined =>
    optional(request.query(name), (value) => toMessageId(name, value));
  const count = (request: HonoRequest): number =>
    optional(request.query('count'), (value) => toInteger('count', value, 1, LIMITS.count)) ?? 50;

  return new Hono()
    .get('/events', (c) => {
      const room = optional(c.req.query('room'), (value) => toInteger('room', value, 1));
      return streamSSE(c, (stream) =>
        pushChanges(context, room, stream, stopping).catch((error) => void process.stderr.write(`${explain(error)}\n`)),
      );
    })
    .get('/rooms/:key/messages', async (c) => {
      const [room, after] = [await roomOf(c.req), bound(c.req, 'after')];
      const span = { after, before: bound(c.req, 'before'), from: after === undefined ? 'newest' : 'oldest' } as const;
      return c.json(await page(room, await select(store, room, span, count(c.req))));
    })
    .get('/rooms/:key/search', async (c) => {
      const [room, matches] = [await roomOf(c.req), matcher({ query: c.req.query('query') ?? '' })];
      return c.json(await page(room, await findMatches(store, room, bound(c.req, 'before'), count(c.req), matches)));
    })
    .post('/rooms/:key/messages', async (c) => {
      const { content, replyTo, to } = await bodyOf(c.req);
      const sent = await sendToRoom(context, await roomOf(c.req), {
        content: toText('content', content ?? ''),
        replyTo: optional(replyTo, (value) => toMessageId('replyTo', value)),
        to: optional(to, (value) => cleanNames('to', toList('to', value))),
      });
      return c.json({ id: sent.message.id, delivery: describeSent(sent, '').slice(1) } satisfies Posted);
    })
    .post('/rooms/:key/release', async (c) => {
      await freeClaim(context, await roomOf(c.req), toText('pattern', (await bodyOf(c.req)).pattern));
      return c.json({});
    })
    .post('/rooms/:key/dismiss', async (c) => {
      await dismissMail(store, await roomOf(c.req), toMessageId('id', (await bodyOf(c.req)).id));
      return c.json({});
    });
}
