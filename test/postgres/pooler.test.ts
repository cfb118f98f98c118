import { expect } from 'vitest';
import { startPgBouncer } from '../support/pgbouncer.js';
import { psql } from '../support/postgres.js';
import { addRoom, holdLock, roomIds, storeOf } from '../support/stores.js';
import { range, test } from '../support/test.js';
import { until } from '../support/world.js';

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

test('writers that wait for a lock do not use up the pool, so reads go on', async ({ world }) => {
  const pooler = await startPgBouncer(world.env.AGENT_MESSAGING_URL, { default_pool_size: 2 });
  world.onEnd(() => pooler.remove());
  const [reader, ...writers] = range(4).map(() => storeOf(world, { url: pooler.url, patienceMs: 60_000 }));
  await reader.tryWriting();
  const release = await holdLock(world);
  const writes = writers.map((store, index) => store.write((tx) => addRoom(tx, `r${index}`)));
  const waiting = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted";
  await until(() => Number(psql(world.env.AGENT_MESSAGING_URL, waiting)) >= 2);
  expect(await reader.read(roomIds)).toEqual([]);
  await release();
  await Promise.all(writes);
  expect(await reader.read(roomIds)).toEqual(['r0', 'r1', 'r2']);
});
