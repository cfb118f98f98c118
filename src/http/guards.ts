import type { MiddlewareHandler } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { secureHeaders } from 'hono/secure-headers';

const [NONE, SELF] = [["'none'"], ["'self'"]];

export const safetyHeaders: MiddlewareHandler[] = [
  secureHeaders({
    contentSecurityPolicy: {
      defaultSrc: NONE,
      scriptSrc: SELF,
      styleSrc: SELF,
      connectSrc: SELF,
      imgSrc: SELF,
      baseUri: NONE,
      formAction: NONE,
      frameAncestors: NONE,
    },
    referrerPolicy: 'same-origin',
    // It would hold for every port of the host, and lock the person out of a development server without TLS.
    strictTransportSecurity: false,
  }),
  (c, next) => next().then(() => c.header('Cache-Control', 'no-store')),
];

const FOREIGN_HOST = 'This server does not answer under that host name. Use the address that `serve` printed.';

/** Whether a Host header names us, and if so, the one origin whose pages may call us under that name. */
export type OriginOf = (host: string) => string | undefined;

/** A foreign Host is DNS rebinding. The Origin must match to the port, because cookies are shared between ports. */
export function ownOriginOnly(originOf: OriginOf): MiddlewareHandler {
  return async (c, next) => {
    const own = originOf(c.req.header('host')?.toLowerCase() ?? '');
    if (own === undefined) throw new HTTPException(403, { message: FOREIGN_HOST });
    if ((c.req.header('origin') ?? own) !== own)
      throw new HTTPException(403, { message: 'Pages of another origin may not call this server.' });
    await next();
  };
}
