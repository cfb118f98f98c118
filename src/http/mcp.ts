// Who may use /mcp, and how much.

import type { ServerResponse } from 'node:http';
import type { HttpBindings } from '@hono/node-server';
import { Hono } from 'hono';
import { isRecord } from '../base/files.js';
import type { Context } from '../core/config/context.js';
import { REVOKED } from '../core/connections/token.js';
import { watchTokens } from '../core/connections/token-news.js';
import { findToken, hashOf } from '../core/connections/tokens.js';
import { TokenSession } from '../mcp/http.js';
import { Allowance, TOKEN_LIMITS } from './allowance.js';
import { RETRY, refusal, tooMany, unauthorised } from './mcp-refusals.js';

const STOPPING = 'The server is stopping, so any wait has ended early. No message is lost: go on when it is back.';
const FORGET_MS = 60_000;
const PARSE_ERROR = -32700;
const INVALID_REQUEST = -32600;

function whenWritten(response: ServerResponse): Promise<boolean> {
  const { socket } = response;
  return new Promise((resolve) => {
    if (response.destroyed) resolve(false);
    response.once('finish', () => resolve(!socket?.destroyed)).once('close', () => resolve(false));
  });
}

export function mcp(context: Context, stopping: AbortSignal): Hono<{ Bindings: HttpBindings }> {
  const callers = new Map<string, { session: TokenSession; allowance: Allowance }>();
  const unwatch = watchTokens(context.store, {
    inUse: () => [...callers].flatMap(([hash, { session }]) => (session.running > 0 ? hash : [])),
    revoked: (hash) => callers.get(hash)?.session.interrupt(REVOKED.message),
    cancelled: ({ hash, request }) => callers.get(hash)?.session.cancel(request),
  });
  const forgetting = setInterval(() => {
    for (const [hash, { session, allowance }] of callers) {
      if (session.running === 0 && allowance.isFull) callers.delete(hash);
    }
  }, FORGET_MS).unref();
  stopping.addEventListener('abort', () => {
    unwatch();
    clearInterval(forgetting);
    for (const { session } of callers.values()) session.interrupt(STOPPING);
  });

  return new Hono<{ Bindings: HttpBindings }>().all('/', async (c) => {
    const written = whenWritten(c.env.outgoing);
    // First, because even a refusal must carry the request's id.
    const message: unknown = await c.req.json().catch(() => undefined);
    const given = /^Bearer +(\S+)$/i.exec(c.req.header('authorization') ?? '')?.[1];
    const hash = given && hashOf(given);
    if (!hash) return unauthorised(message, given);

    const overRate = (): Response =>
      tooMany(message, `${TOKEN_LIMITS.perSecond} a second, after a burst of ${TOKEN_LIMITS.burst}`);
    // Before the store is asked, so that a flood does not queue in front of other agents.
    const known = callers.get(hash);
    if (known?.allowance.take() === false) return overRate();
    const token = await findToken(context.store, hash);
    if (!token) return unauthorised(message, given);
    if (c.req.method !== 'POST')
      return refusal(message, 405, 'Only POST is served here.', { headers: { Allow: 'POST' } });

    // Nothing is awaited from here until the request counts as running.
    const caller = callers.get(hash) ??
      known ?? { session: new TokenSession(context, token), allowance: new Allowance() };
    callers.set(hash, caller);
    if (caller !== known && !caller.allowance.take()) return overRate();
    if (message === undefined) return refusal(message, 400, 'The body is not JSON.', { code: PARSE_ERROR });
    if (!isRecord(message))
      return refusal(message, 400, 'Send one JSON-RPC message in each request, and no batch.', {
        code: INVALID_REQUEST,
      });
    if (stopping.aborted)
      return refusal(message, 503, 'The server is stopping. Try again when it is back.', { headers: RETRY });
    if (message.id !== undefined && caller.session.running >= TOKEN_LIMITS.atOnce)
      return tooMany(message, `${TOKEN_LIMITS.atOnce} at once`);
    return caller.session.serve({ request: c.req.raw, message, written });
  });
}
