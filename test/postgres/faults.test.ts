import { existsSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { expect } from 'vitest';
import { recentHookFailures } from '../../src/hooks/failure-log.js';
import { PASSWORD, psql, startPostgres } from '../support/postgres.js';
import { startSession } from '../support/session.js';
import { Simulation } from '../support/simulation.js';
import { idsIn, range, test } from '../support/test.js';

async function ownServer(world) {
  const server = await startPostgres();
  world.onEnd(() => server.remove());
  world.usePostgres(server.url);
  return server;
}

test('each fault is named without the password, a hook goes on, and no local store appears', async ({ world }) => {
  const server = await ownServer(world);
  const url = world.env.AGENT_MESSAGING_URL;
  psql(url, `CREATE ROLE guest LOGIN PASSWORD '${PASSWORD}'`);
  async function expectRefused(address, cause) {
    const env = { AGENT_MESSAGING_URL: address };
    const text = await (await world.server({ env })).refused('send_message', { message: 'a' });
    const { code, stderr } = await world.run(['send', 'a'], { env });
    expect([text, stderr, code]).toEqual([expect.stringMatching(cause), expect.stringMatching(cause), 1]);
    expect((await startSession(world, 'gemini', { env })).started).toMatchObject({ code: 0, json: {} });
    expect([text, stderr, ...recentHookFailures(world.store)].join()).not.toContain('pa55');
  }
  await expectRefused(url.replace(PASSWORD, 'pa55-wrong'), /refused the user or password/);
  await expectRefused(url.replace('agents:', 'guest:'), /lacks a right.*Grant/);
  await expectRefused(`${url}x`, /does not exist/);
  await expectRefused(url.replace('postgres:', 'mysql:'), /must look like postgres:/);
  await expectRefused(url.replace(PASSWORD, 'pa55/#word'), /percent-encoded/);
  server.stop();
  await expectRefused(url, /127.0.0.1:\d+\/\w+ cannot be reached/);
  expect(existsSync(`${world.store}/store.db`)).toBe(false);
});

test.for(['fast', 'immediate'])(
  'a conversation goes on through a %s restart of the database',
  async (mode, { world }) => {
    const server = await ownServer(world);
    const [hans, friedrich] = [await world.agent(), await world.agent()];
    const given = [];
    const reading = (async () => {
      while (given.length < 60)
        given.push(...((await hans.call('wait_for_messages', { timeout_seconds: 50 })).match(/(?<=: )m\d+/g) ?? []));
    })();
    for (const number of range(60)) {
      const sending = friedrich.send(`m${number}`, { to: ['Hans'] });
      if (number % 20 === 10) {
        server.stop(mode);
        server.start();
      }
      await sending;
    }
    await reading;
    const all = range(60).map((number) => `m${number}`);
    expect(given).toEqual(all);
    expect((await world.history()).slice(2).map(({ content }) => content)).toEqual(all);
  },
);

/** Stands between a store and the database, and cuts the connection at the next COMMIT of a send. */
async function cuttingProxy(world) {
  const url = new URL(world.env.AGENT_MESSAGING_URL);
  const target = Number(url.port);
  const state = { cut: undefined, staysDown: false, down: false };
  const proxy = createServer((client) => {
    if (state.down) return client.destroy();
    const database = connect(target, '127.0.0.1');
    let armed = false;
    for (const socket of [client, database])
      socket.on('error', () => {}).on('close', () => [client, database].map((one) => one.end()));
    database.pipe(client);
    client.on('data', (data) => {
      armed ||= data.includes('doubtful');
      if (!(armed && state.cut && data.includes('COMMIT\0'))) return database.write(data);
      database.unpipe(client).resume();
      if (state.cut === 'after') database.write(data);
      Object.assign(state, { cut: undefined, down: state.staysDown });
      client.destroy();
    });
  });
  await new Promise((resolve) => proxy.listen(0, '127.0.0.1', resolve));
  world.onEnd(() => void proxy.close());
  url.port = proxy.address().port;
  return {
    state,
    world: { ...world, env: { AGENT_MESSAGING_URL: url.href }, onEnd: (cleanup) => world.onEnd(cleanup) },
  };
}

test.for(['before', 'after'])(
  'a send whose connection is cut just %s its commit is stored once',
  async (cut, { world }) => {
    const proxy = await cuttingProxy(world);
    const hans = await new Simulation(proxy.world).agent();
    proxy.state.cut = cut;
    expect(await hans.send('doubtful')).toBe(2);
    expect([proxy.state.cut, idsIn(await hans.call('read_messages'))]).toEqual([undefined, [1, 2]]);
  },
);

test('a send that cannot be checked is reported as unknown', async ({ world }) => {
  const proxy = await cuttingProxy(world);
  const hans = await new Simulation(proxy.world, { patienceMs: 2000 }).agent();
  Object.assign(proxy.state, { cut: 'after', staysDown: true });
  expect((await hans.raw('send_message', { message: 'doubtful' })).text).toContain('unknown whether this took effect');
  proxy.state.down = false;
  expect(idsIn(await hans.call('read_messages'))).toEqual([1, 2]);
});
