import { Hono, type HonoRequest } from 'hono';
import { BadInput } from '../../base/errors.js';
import type { Context } from '../../core/config/context.js';
import { sendToRoom } from '../../core/connections/person.js';
import { LIMITS } from '../../core/limits.js';
import { previewSend } from '../../core/mail/preview.js';
import { type Address, cleanNames } from '../../core/messages/addressing.js';
import { searchBoxMatcher } from '../../core/messages/searching.js';
import { findMatches, receiptsFor, type SearchResult, select } from '../../core/messages/selecting.js';
import { MistypedName } from '../../core/messages/unknown-names.js';
import { toChoice, toInteger, toList, toMessageId, toText } from '../../core/values.js';
import { ALREADY_SENT, describePreview, describeSent } from '../../render/sent.js';
import { bodyOf, optional, roomOf } from '../requests.js';
import type { MessagePage } from '../types/messages.js';
import type { Posted, Previewed } from '../types/sending.js';
import { apiMessage } from '../views.js';

function draftOf({ content, replyTo, to, quiet }: Record<string, unknown>): Address {
  const draft = {
    content: toText('content', content ?? ''),
    replyTo: optional(replyTo, (value) => toMessageId('replyTo', value)),
    to: optional(to, (value) => cleanNames('to', toList('to', value))),
    quiet: optional(quiet, (value) => toChoice('quiet', toText('quiet', value), ['true', 'false']) === 'true'),
  };
  if (draft.quiet && draft.to)
    throw new BadInput("quiet makes it nobody's mail, so it cannot go with to.", 'Leave one out.', {
      argument: 'quiet',
    });
  return draft;
}

function toSendKey(value: unknown): string {
  if (typeof value === 'string' && /^[\w-]{1,64}$/.test(value)) return value;
  throw new BadInput('key must be 1 to 64 letters, digits, hyphens or underscores.', '', { argument: 'key' });
}

export function sending(context: Context): Hono {
  return new Hono()
    .post('/rooms/:key/messages', async (c) => {
      const body = await bodyOf(c.req);
      const room = await roomOf(context, c.req);
      const sent = await sendToRoom(context, room, draftOf(body), optional(body.key, toSendKey));
      const posted: Posted =
        'repeats' in sent
          ? { id: sent.repeats, delivery: [ALREADY_SENT] }
          : { id: sent.message.id, delivery: describeSent(sent, '').slice(1) };
      return c.json(posted);
    })
    .post('/rooms/:key/preview', async (c) => {
      const draft = draftOf(await bodyOf(c.req));
      const previewed = await previewSend(context, await roomOf(context, c.req), draft).then(
        (preview): Previewed => ({ delivery: describePreview(preview, draft.quiet), warnings: preview.remarks }),
        (error: unknown): Previewed => {
          if (error instanceof MistypedName) return { delivery: [], warnings: [error.warning] };
          throw error;
        },
      );
      return c.json(previewed);
    });
}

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
