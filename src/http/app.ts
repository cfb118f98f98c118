import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { explain, Refusal, type RefusalCode, StoreFailure } from '../base/errors.js';
import type { Context } from '../core/config/context.js';
import { withoutProjectCode } from '../core/views/review-actions.js';
import { pingStore } from '../core/views/room-views.js';
import { bodyLimit } from './body-limit.js';
import { type OriginOf, ownOriginOnly, safetyHeaders } from './guards.js';
import { mcp } from './mcp.js';
import { noOAuth } from './mcp-refusals.js';
import { reviewing } from './routes/changes.js';
import { reading, sending } from './routes/conversation.js';
import { watching } from './routes/live.js';
import { steering } from './routes/steering.js';
import { secretHoldersOnly, signIn } from './sign-in.js';

const ASSETS = {
  '/': ['index.html', 'text/html; charset=utf-8'],
  '/app.js': ['app.js', 'text/javascript; charset=utf-8'],
  '/highlight.js': ['highlight.js', 'text/javascript; charset=utf-8'],
  '/app.css': ['app.css', 'text/css; charset=utf-8'],
  '/icon.svg': ['icon.svg', 'image/svg+xml'],
} as const;

export interface Site {
  secret: string;
  /** Whether browsers reach it over TLS. */
  secure: boolean;
  originOf: OriginOf;
  /** The folder of the built page. */
  web: string;
  stopping: AbortSignal;
}

const STATUS: Partial<Record<RefusalCode, 400 | 503>> = {
  'bad-input': 400,
  'store-unavailable': 503,
  'store-damaged': 503,
};

export function createApp(context: Context, { secret, secure, originOf, web, stopping }: Site): Hono {
  const app = new Hono();
  app.onError((error, c) => {
    if (error instanceof HTTPException) return c.json({ error: error.message }, error.status);
    const isHidden = error instanceof StoreFailure && c.req.path === '/mcp';
    const text = isHidden ? 'The store is unavailable. Try again.' : explain(error, { reply_to: 'replyTo' });
    return c.json({ error: text }, error instanceof Refusal ? (STATUS[error.code] ?? 409) : 500);
  });
  app.notFound((c) => c.json({ error: 'There is no such route.' }, 404));
  app.use(...safetyHeaders);
  // Before the check of the host, since a load balancer asks under its own name for us. It tells nothing of the rooms.
  app.get('/health', (c) =>
    pingStore(context).then(
      () => c.json({ status: 'ok' }),
      () => c.json({ status: 'store unavailable' }, 503),
    ),
  );
  app.use(ownOriginOnly(originOf));
  app.use(bodyLimit);

  app.route('/mcp', mcp(context, stopping));
  app.on(['GET', 'POST'], ['/.well-known/*', '/register', '/authorize', '/token'], noOAuth);

  app.get('/', signIn(secret, secure));
  for (const [route, [file, type]] of Object.entries(ASSETS)) {
    app.get(route, (c) => c.body(readFileSync(join(web, file), 'utf8'), 200, { 'Content-Type': type }));
  }

  app.use('/api/*', secretHoldersOnly(secret));
  app.use('/api/*', (_, next) => withoutProjectCode(next));
  // The files in types/ describe these. Times are epoch milliseconds, and a failure is `{error}` with a status of 400 or more.
  for (const routes of [watching, reading, sending, reviewing, steering]) app.route('/api', routes(context, stopping));
  return app;
}
