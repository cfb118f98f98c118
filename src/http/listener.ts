import { X509Certificate } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type RequestListener, type Server } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { type AddressInfo, isIPv4, isIPv6 } from 'node:net';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { getRequestListener } from '@hono/node-server';
import { BadInput, errorCode, errorText, Refusal } from '../base/errors.js';
import { quote, visible } from '../base/text.js';
import type { Context } from '../core/config/context.js';
import { pingStore } from '../core/views/room-views.js';
import { createApp } from './app.js';
import type { OriginOf } from './guards.js';
import { dashboardSecret } from './sign-in.js';

export interface ServeOptions {
  host: string;
  port: number;
  cert?: string;
  key?: string;
  behindProxy?: string;
}

export interface Serving {
  /** With the secret. */
  address: string;
  stop(): Promise<void>;
}

const LOOPBACK_NAMES = ['localhost', '127.0.0.1', '[::1]'];
/** How long requests in progress may take to finish when the server stops. */
const DRAIN_MS = 2000;

const isLoopback = (host: string): boolean =>
  host === 'localhost' || host === '::1' || (isIPv4(host) && host.startsWith('127.'));

function proxyUrl(given: string): URL {
  const url = URL.canParse(given) ? new URL(given) : undefined;
  if (url?.protocol === 'https:' && url.pathname === '/') return url;
  throw new BadInput(
    `--behind-proxy must be the proxy's public address with no path, such as https://chat.example.com, not ${quote(given)}.`,
    '',
    { argument: '--behind-proxy' },
  );
}

function loadTls({ cert, key }: ServeOptions): { server: Server; covers(name: string): boolean } | undefined {
  if (cert === undefined && key === undefined) return undefined;
  if (cert === undefined || key === undefined)
    throw new BadInput('--cert and --key go together.', 'Give both.', { argument: '--cert' });
  try {
    const pem = readFileSync(cert);
    const certificate = new X509Certificate(pem);
    const covers = (name: string): boolean => {
      const ip = name.replace(/^\[|\]$/g, '');
      return (isIPv4(ip) || isIPv6(ip) ? certificate.checkIP(ip) : certificate.checkHost(name)) !== undefined;
    };
    return { server: createTlsServer({ cert: pem, key: readFileSync(key) }), covers };
  } catch (cause) {
    throw new Refusal(
      'bad-file',
      visible(`Cannot use ${cert} and ${key} (${errorText(cause)}).`),
      'Give a certificate and its key as PEM files.',
      { cause },
    );
  }
}

function listen(server: Server, { host, port }: ServeOptions): Promise<number> {
  return new Promise((resolve, reject) => {
    server.once('error', (cause) => {
      const [problem, fix] =
        errorCode(cause) === 'EADDRINUSE'
          ? [`Port ${port} is in use.`, 'Stop what uses it, or choose another with --port (0 picks one).']
          : [visible(`Cannot listen on ${host} port ${port} (${cause.message}).`), 'Check --host and --port.'];
      reject(new Refusal('unavailable', problem, fix, { cause }));
    });
    server.listen({ port, host, backlog: 2048 }, () => resolve((server.address() as AddressInfo).port));
  });
}

export async function serve(context: Context, options: ServeOptions): Promise<Serving> {
  const proxy = options.behindProxy === undefined ? undefined : proxyUrl(options.behindProxy);
  const tls = loadTls(options);
  if (!isLoopback(options.host) && !tls && !proxy) {
    throw new BadInput(
      `--host ${visible(options.host)} can be reached from the network, where secrets need TLS.`,
      'Add --cert and --key, or --behind-proxy URL.',
      { argument: '--host' },
    );
  }
  await pingStore(context);
  const secret = dashboardSecret(context.settings.home);
  const server = tls?.server ?? createServer();
  const port = await listen(server, options);

  const scheme = tls ? 'https' : 'http';
  const everywhere = options.host === '0.0.0.0' || options.host === '::';
  const named = isIPv6(options.host) ? `[${options.host}]` : options.host;
  const ownName = everywhere ? (tls ? hostname() : 'localhost') : named;
  const originOf: OriginOf = (host) => {
    if (proxy?.host === host) return proxy.origin;
    const [, name = '', given = tls ? '443' : '80'] = /^(.+?)(?::(\d+))?$/.exec(host) ?? [];
    const isOurs =
      tls?.covers(name) || (Number(given) === port && [...LOOPBACK_NAMES, ownName.toLowerCase()].includes(name));
    return isOurs ? (proxy?.origin ?? `${scheme}://${host}`) : undefined;
  };

  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  // This file is bundled into dist/cli/, beside dist/web/.
  const web = join(typeof __dirname === 'string' ? __dirname : 'dist/cli', '..', 'web');
  const app = createApp(context, { secret, secure: Boolean(tls ?? proxy), originOf, web, stopping: stopping.signal });
  server.on('request', getRequestListener(app.fetch, { overrideGlobalObjects: false }) as RequestListener);

  return {
    address: `${proxy?.origin ?? `${scheme}://${ownName}:${port}`}/?secret=${secret}`,
    stop: () =>
      new Promise((resolve) => {
        stopping.abort();
        const idle = setInterval(() => server.closeIdleConnections(), 20);
        const rest = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
        server.close(() => {
          clearInterval(idle);
          clearTimeout(rest);
          resolve();
        });
      }),
  };
}
