import { expect } from 'vitest';
import { startPgBouncer } from '../support/pgbouncer.js';
import { psql } from '../support/postgres.js';
import { range, test } from '../support/test.js';

const SESSION = `SELECT pg_backend_pid(), current_setting('search_path'), current_setting('lock_timeout'),
  current_setting('idle_in_transaction_session_timeout'), current_setting('application_name'),
  (SELECT count(*) FROM pg_prepared_statements), (SELECT count(*) FROM pg_listening_channels()),
  (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid())`;

test('agents that share one server session through PgBouncer talk, and leave nothing in it', async ({ world }) => {
  const pooler = await startPgBouncer(world.env.AGENT_MESSAGING_URL, { default_pool_size: 1 });
  world.onEnd(() => pooler.remove());
  const before = psql(pooler.url, SESSION);
  const pooled = { env: { AGENT_MESSAGING_URL: pooler.url } };
  const [hans, friedrich] = [await world.agent(pooled), await world.agent(pooled)];
  for (const number of range(3)) {
    const waiting = hans.call('wait_for_messages', { timeout_seconds: 50 });
    await friedrich.send(`m${number}`, { to: ['Hans'] });
    expect(await waiting).toContain(`m${number}`);
  }
  await hans.call('wait_for_messages', { timeout_seconds: 1 });
  expect(psql(pooler.url, SESSION)).toBe(before);
});
