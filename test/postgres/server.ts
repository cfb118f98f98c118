import { startPgBouncer } from '../support/pgbouncer.js';
import { startPostgres } from '../support/postgres.js';

/** Starts what one project of vitest.config.ts connects to. */
export async function setup({ name, provide }) {
  const server = await startPostgres({ tls: name === 'tls' && 'only' });
  // Each test has a database, and so a pool, of its own. Those of past tests must not use up the server's connections.
  const pooler = name === 'pgbouncer' ? await startPgBouncer(server.url, { server_idle_timeout: 5 }) : undefined;
  provide('server', name === 'tls' ? `${server.url}?sslmode=require&channel_binding=require` : (pooler ?? server).url);
  return async () => {
    await pooler?.remove();
    server.remove();
  };
}
