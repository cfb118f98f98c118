import { expect } from 'vitest';
import { steadyNow } from '../../src/base/clock.js';
import { StoreFailure } from '../../src/base/errors.js';
import { GREETING_MS } from '../../src/store/postgres/link.js';
import { startProxy } from '../support/proxy.js';
import { startSession } from '../support/session.js';
import { addRoom, distantStore, roomIds, storeOf } from '../support/stores.js';
import { range, test } from '../support/test.js';
import { until } from '../support/world.js';

const within = (ms) => steadyNow() + ms;
const refusal = (work) =>
  work.then(
    () => undefined,
    (error) => error,
  );

test('a deadline does not cut off work that is under way over a slow link', async ({ world }) => {
  const { store } = await distantStore(world, 200);
  const work = async (tx) => {
    for (const id of ['a', 'b', 'c']) await Promise.all([addRoom(tx, id), roomIds(tx)]);
  };
  await store.write(work, [], within(50));
  expect(await store.read(roomIds)).toEqual(['a', 'b', 'c']);
});

test('when the database goes silent, abandoned work does not line up to try it in turn', async ({ world }) => {
  const { store, proxy } = await distantStore(world, 0, { patienceMs: 2000 });
  proxy.goSilent();
  proxy.connections = 0;
  const hooks = range(20).map(() => refusal(store.read(roomIds, within(200))));
  await expect(store.write((tx) => addRoom(tx, 'a'))).rejects.toThrow(/cannot be reached/);
  for (const hook of hooks) expect(await hook).toBeInstanceOf(StoreFailure);
  expect(proxy.connections).toBe(1);
  proxy.resume();
  expect(await store.write(roomIds)).toEqual([]);
});

test.for(['first', 'later'])(
  'a %s call of a tool is refused as soon as a new connection has stayed silent',
  async (call, { world }) => {
    const { proxy } = await distantStore(world, 0);
    const server = await world.server({ env: { AGENT_MESSAGING_URL: proxy.url } });
    if (call === 'later') await server.join();
    proxy.goSilent();
    const start = steadyNow();
    expect(await server.refused('read_messages')).toContain('cannot be reached');
    // A later call tries its old connection first, which may have died alone.
    expect(steadyNow() - start).toBeLessThan(((call === 'later' ? 2 : 1) + 0.9) * GREETING_MS);
  },
);

test('once the database is known to be down, a new process does not wait for it, and later tries again', async ({
  world,
}) => {
  const { proxy } = await distantStore(world, 0);
  const hook = () => refusal(storeOf(world, { url: proxy.url, patienceMs: 1000 }).read(roomIds, within(1500)));
  proxy.goSilent();
  expect((await hook()).message).toContain('it does not answer');
  proxy.connections = 0;
  expect((await hook()).message).toContain('it did not answer a moment ago');
  expect(proxy.connections).toBe(0);
  proxy.resume();
  await until(async () => (await hook()) === undefined, 'a hook to get through');
});

test('work without a deadline tries a database that is known to be down, and its success ends that', async ({
  world,
}) => {
  const { store, proxy } = await distantStore(world, 0);
  proxy.goSilent();
  await expect(storeOf(world, { url: proxy.url }).read(roomIds, within(0))).rejects.toThrow(/cannot be reached/);
  proxy.resume();
  await store.read(roomIds);
  expect(await store.read(roomIds, within(1000))).toEqual([]);
});

test('doctor measures the distance, and warns of a database that is too far away', async ({ world }) => {
  const proxy = await startProxy(world.env.AGENT_MESSAGING_URL, { delayMs: 80 });
  world.onEnd(() => proxy.close());
  const distance = async (env) =>
    JSON.parse((await world.run(['doctor', '--json'], { env })).stdout).find(({ name }) => name === 'distance');
  expect(await distance({})).toMatchObject({ detail: expect.stringMatching(/\d ms for a round trip/) });
  expect(await distance({ AGENT_MESSAGING_URL: proxy.url })).toMatchObject({
    status: 'warn',
    fix: expect.stringContaining('nearer'),
  });
});

test('reads of parallel hooks share their round trips, and one that fails leaves the others alone', async ({
  world,
}) => {
  const { store, proxy } = await distantStore(world, 50);
  const twice = (index) => async (tx) => {
    for (const _ of range(2)) await roomIds(tx);
    if (index === 3) throw new Error('only this one');
    return index;
  };
  const results = await Promise.all(
    range(8).map((index) => store.read(twice(index), within(20_000)).catch(() => 'failed')),
  );
  expect(results).toEqual([0, 1, 2, 'failed', 4, 5, 6, 7]);
  expect(proxy.roundTrips).toBeLessThanOrEqual(3);
});

test('a start hook that has no time left for the mail still gives its briefing, and the next hook the mail', async ({
  live,
  world,
}) => {
  const peer = await live.agent();
  const env = { AGENT_MESSAGING_NAME: 'Far' };
  await (await live.agent({ env })).close();
  await peer.send('waiting-mail', { to: ['Far'] });
  // This holds up only the step that takes the lease for a delivery.
  const { store } = live;
  const slow = `CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(3); RETURN NEW; END'`;
  await store.write(async (tx) => {
    await tx.run(slow);
    await tx.run(
      'CREATE TRIGGER slow BEFORE UPDATE ON members FOR EACH ROW WHEN (NEW.lease IS NOT NULL) EXECUTE FUNCTION slow()',
    );
  });
  const session = await startSession(world, 'claude', { env });
  expect(session.started.context).toContain(peer.name);
  expect(session.started.context).not.toContain('waiting-mail');
  await store.write((tx) => tx.run('DROP TRIGGER slow ON members'));
  expect((await session.hook('PostToolBatch')).context).toContain('waiting-mail');
});
