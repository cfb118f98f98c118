import { startPostgres } from '../../test/support/postgres.js';

/** Gives `work` the address of a PostgreSQL server that syncs every commit, and removes the server afterwards. */
export async function withPostgres<T>(work: (server: string) => Promise<T>): Promise<T> {
  const postgres = await startPostgres({ durable: true });
  try {
    return await work(postgres.url);
  } finally {
    postgres.remove();
  }
}
