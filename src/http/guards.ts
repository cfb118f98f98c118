import type { MiddlewareHandler } from 'hono';
import { HTTPException } from 'hono/http-exception';

const HEADERS = {
  'Content-Security-Policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'X-Content-Type-Options': 'nosniff',
  'Referrer-Policy': 'same-origin',
  'Cross-Origin-Resource-Policy': 'same-origin',
  'Cache-Control': 'no-store',
};

export const safetyHeaders: MiddlewareHandler = async (c, next) => {
  await next();
  for (const [name, value] of Object.entries(HEADERS)) c.header(name, value);
};

/** Whether a Host header names us, and if so, the one origin whose pages may call us under that name. */
export type OriginOf = (host: string) => string | undefined;

/** A foreign Host is DNS rebinding. The Origin must match to the port, because cookies are shared between ports. */
export function ownOriginOnly(originOf: OriginOf): MiddlewareHandler {
  return async (c, next) => {
    const own = originOf(c.req.header('host')?.toLowerCase() ?? '');
    if (own === undefined)
      throw new HTTPException(403, {
        message: 'This server does not answer under that host name. Use the address that `serve` printed.',
      });
    if ((c.req.header('origin') ?? own) !== own)
      throw new HTTPException(403, { message: 'Pages of another origin may not call this server.' });
    await next();
  };
}
