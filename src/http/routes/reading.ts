import { Hono, type HonoRequest } from 'hono';
import type { Context } from '../../core/config/context.js';
import { LIMITS } from '../../core/limits.js';
import { findMatches, type SearchResult, select } from '../../core/messages/reading.js';
import { receiptsFor } from '../../core/messages/receipts.js';
import { searchBoxMatcher } from '../../core/messages/searching.js';
import { toInteger, toMessageId } from '../../core/values.js';
import { optional, roomOf } from '../requests.js';
import type { MessagePage } from '../types/messages.js';
import { apiMessage } from '../views.js';

export function reading(context: Context): Hono {
  const { store } = context;

  async function page(room: number, { messages, more, warning }: SearchResult): Promise<MessagePage> {
    const receipts = await receiptsFor(store, room, messages);
    return { messages: messages.map((message) => apiMessage(message, receipts)), more, warning };
  }

  const bound = (request: HonoRequest, name: string): number | undefined =>
    optional(request.query(name), (value) => toMessageId(name, value));
  const count = (request: HonoRequest): number =>
    optional(request.query('count'), (value) => toInteger('count', value, 1, LIMITS.count)) ?? 50;

  return new Hono()
    .get('/rooms/:key/messages', async (c) => {
      const [room, after] = [await roomOf(context, c.req), bound(c.req, 'after')];
      const span = { after, before: bound(c.req, 'before'), from: after === undefined ? 'newest' : 'oldest' } as const;
      return c.json(await page(room, await select(store, room, span, count(c.req))));
    })
    .get('/rooms/:key/search', async (c) => {
      const [room, matches] = [await roomOf(context, c.req), searchBoxMatcher(c.req.query('query') ?? '')];
      return c.json(await page(room, await findMatches(store, room, bound(c.req, 'before'), count(c.req), matches)));
    });
}
