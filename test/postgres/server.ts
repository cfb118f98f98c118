import { startPostgres } from '../support/postgres.js';

export async function setup() {
  const server = await startPostgres();
  process.env.TEST_POSTGRES = server.url;
  return () => server.remove();
}
