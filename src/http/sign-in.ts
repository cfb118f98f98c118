// Who may use the dashboard's routes. A browser sends a host's cookies to all of its ports, a project's development
// server included. So only programs get a cookie: the page keeps the secret itself, and sends it in a header.

import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Context, MiddlewareHandler } from 'hono';
import { getCookie, setCookie } from 'hono/cookie';
import { HTTPException } from 'hono/http-exception';
import { peek } from '../base/files.js';
import { replaceFile } from '../base/replace-file.js';
import { SECRET_HEADER, WRONG_SECRET } from './types/access.js';

/** Cookies are kept by host alone, and several stores may be served on one. */
function cookieName(c: Context): string {
  return `agent-messaging-${/:(\d+)$/.exec(c.req.header('host') ?? '')?.[1] ?? 'default'}`;
}

/** `Accept` and `Sec-Fetch-Mode` would not tell, because HTTP libraries send them too. Older browsers send only the last two. */
function isBrowser(c: Context): boolean {
  return ['Sec-Fetch-Dest', 'Upgrade-Insecure-Requests', SECRET_HEADER].some(
    (name) => c.req.header(name) !== undefined,
  );
}

/** Answers the printed address. A browser goes on to the page, which takes the secret from its address. */
export function signIn(secret: string, secure: boolean): MiddlewareHandler {
  return async (c, next) => {
    const given = c.req.query('secret');
    if (given === undefined) return next();
    const isRight = isSecret(given, secret);
    if (isBrowser(c)) return isRight ? next() : c.redirect(`/?${WRONG_SECRET}`, 303);
    if (!isRight)
      throw new HTTPException(401, { message: 'That secret is wrong. Open the address that `serve` printed.' });
    setCookie(c, cookieName(c), secret, { httpOnly: true, sameSite: 'Strict', secure, path: '/api' });
    return c.redirect('/', 303);
  };
}

export function secretHoldersOnly(secret: string): MiddlewareHandler {
  return async (c, next) => {
    if (!isSecret(isBrowser(c) ? c.req.header(SECRET_HEADER) : getCookie(c, cookieName(c)), secret)) {
      throw new HTTPException(401, {
        message: 'Open the address that `agent-messaging serve` printed: it holds the secret.',
      });
    }
    await next();
  };
}

/** Kept on disk, so that an open page goes on after a restart. Deleting the file makes a new one. */
export function dashboardSecret(home: string): string {
  const file = join(home, 'dashboard-secret');
  const kept = peek(file)?.trim() ?? '';
  if (/^[\w-]{43}$/.test(kept)) return kept;
  const secret = randomBytes(32).toString('base64url');
  mkdirSync(home, { recursive: true, mode: 0o700 });
  replaceFile(file, secret);
  return secret;
}

function isSecret(given: string | undefined, secret: string): boolean {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  return given !== undefined && timingSafeEqual(digest(given), digest(secret));
}
