import { Hono } from 'hono';
import type { Context } from '../../core/config/context.js';
import { sendToRoom } from '../../core/connections/person.js';
import { cleanNames } from '../../core/messages/addressing.js';
import { toList, toMessageId, toText } from '../../core/values.js';
import { describeSent } from '../../render/sent.js';
import { bodyOf, optional, roomOf } from '../requests.js';
import type { Posted } from '../types/sending.js';

export function sending(context: Context): Hono {
  return new Hono().post('/rooms/:key/messages', async (c) => {
    const { content, replyTo, to } = await bodyOf(c.req);
    const sent = await sendToRoom(context, await roomOf(context, c.req), {
      content: toText('content', content ?? ''),
      replyTo: optional(replyTo, (value) => toMessageId('replyTo', value)),
      to: optional(to, (value) => cleanNames('to', toList('to', value))),
    });
    return c.json({ id: sent.message.id, delivery: describeSent(sent, '').slice(1) } satisfies Posted);
  });
}
