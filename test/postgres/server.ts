import { parseCLI } from 'vitest/node';
import { startPgBouncer } from '../support/pgbouncer.js';
import { startPostgres } from '../support/postgres.js';
import { requireAllQueries } from './queries.js';

/** Each test leaves a database behind, which is not worth the server's care. */
const THROWAWAY = { autovacuum: false, full_page_writes: false };
const LOGGING = { log_statement: 'all', log_parameter_max_length: 0 };

function isFiltered() {
  const { filter, options } = parseCLI(['vitest', ...process.argv.slice(2)]);
  return filter.length > 0 || options.testNamePattern !== undefined;
}

/** Starts what one project of vitest.config.ts connects to. */
export async function setup({ name, provide }) {
  const isWhole = name === 'direct' && !isFiltered();
  const server = await startPostgres({
    tls: name === 'tls' && 'only',
    settings: { ...THROWAWAY, ...(isWhole && LOGGING) },
  });
  // Each test has a database, and so a pool, of its own. Those of past tests must not use up the server's connections.
  const pooler = name === 'pgbouncer' ? await startPgBouncer(server.url, { server_idle_timeout: 5 }) : undefined;
  provide('server', name === 'tls' ? `${server.url}?sslmode=require&channel_binding=require` : (pooler ?? server).url);
  return async () => {
    try {
      if (isWhole) await requireAllQueries(server.log);
    } catch (error) {
      // Vitest only prints an error of a teardown.
      process.exitCode = 1;
      throw error;
    } finally {
      await pooler?.remove();
      server.remove();
    }
  };
}
