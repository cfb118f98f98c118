import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { openStore } from '../../src/core/config/context.js';
import { PASSWORD, psql } from '../support/postgres.js';
import { startSession } from '../support/session.js';
import { Simulation } from '../support/simulation.js';
import { idsIn, test } from '../support/test.js';
import { until } from '../support/world.js';

const LONG = { timeout_seconds: 50 };
const NO_URL = { env: { AGENT_MESSAGING_URL: '' } };

test('agents with different homes, in clones at different paths, ask, answer and contend for a claim', async ({
  world,
}) => {
  await world.cli(['init']);
  world.git(world.root, 'clone', world.repository(), 'clone');
  const cwd = `${world.root}/clone`;
  const [hans, friedrich] = [
    await world.agent(),
    await world.agent({ era: '2025', cwd, env: { HOME: world.folder('other-home') } }),
  ];
  const asking = hans.call('send_message', { message: 'Safe?', to: ['Friedrich'], wait_seconds: 50 });
  await friedrich.send('Yes', { reply_to: idsIn(await friedrich.call('wait_for_messages', LONG))[0] });
  expect(await asking).toMatch(/Answer:.*Yes/s);

  const claims = await Promise.all([
    hans.raw('claim', { resources: [`${world.project}/src/a.ts`] }),
    friedrich.raw('claim', { resources: [`${cwd}/src`] }),
  ]);
  expect(claims.filter(({ isError }) => isError)).toHaveLength(1);
  for (const home of [world.home, `${world.root}/other-home`])
    expect(readdirSync(`${home}/.agent-messaging`).sort()).toEqual([expect.stringMatching(/^machine-\w+$/), 'sockets']);
});

test('one path on two machines is two rooms until init, and a branch is as its own machine reports it', async ({
  world,
  sim,
}) => {
  world.repository();
  const laptop = new Simulation(world);
  laptop.store = openStore({ ...sim.context().settings, machine: 'laptop' }, { clock: () => sim.now });
  const [hans, friedrich] = [await sim.agent(), await laptop.agent({ server: '1|1|laptop' })];
  expect(await hans.call('get_agent_names')).toMatch(/room:\nHans\n(?!.*Friedrich)/s);
  await world.cli(['init']);
  sim.now = Date.now();
  await Promise.all([hans.call('heartbeat'), friedrich.call('heartbeat')]);
  world.git(world.project, 'switch', '-c', 'ui');
  expect(await hans.call('get_agent_names')).toContain('Friedrich (test-client, branch main)');
  await friedrich.connection.beat();
  expect(await hans.call('get_agent_names')).toContain('Friedrich (test-client, branch ui)');
});

test('a write in one room does not wait for another room', async ({ world, sim }) => {
  const [hans, friedrich] = [await world.agent(), await world.agent({ cwd: world.folder('blog') })];
  const [{ key }] = await sim.store.read((tx) => tx.all('SELECT key FROM rooms WHERE path = $1', world.project));
  let blocked = Promise.resolve(0);
  await sim.store.write(
    async (tx) => {
      await tx.get('SELECT 1');
      blocked = hans.send('second');
      await until(() =>
        psql(
          world.env.AGENT_MESSAGING_URL,
          'SELECT 1 FROM pg_locks JOIN pg_database ON oid = database WHERE NOT granted AND datname = current_database()',
        ),
      );
      expect(await friedrich.send('first')).toBe(2);
    },
    [key],
  );
  expect(await blocked).toBe(2);
});

test('a process holds two connections at most, and keeps to its own schema', async ({ world }) => {
  const hans = await world.agent();
  await Promise.all(
    ['a', 'b', 'c'].map((name) =>
      hans.call('wait_for_messages', { timeout_seconds: 1, project_path: world.folder(name) }),
    ),
  );
  const ask = (sql) => psql(world.env.AGENT_MESSAGING_URL, sql);
  // Counted once the client's throw-away process has gone.
  await until(
    () =>
      ask(
        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'agent-messaging'",
      ) === '2',
  );
  expect(
    ask("SELECT DISTINCT schemaname FROM pg_tables WHERE schemaname NOT IN ('pg_catalog', 'information_schema')"),
  ).toBe('agent_messaging');
});

test('setup --url puts one project on PostgreSQL, with the password only in a private file', async ({ world }) => {
  const url = world.env.AGENT_MESSAGING_URL;
  const ui = world.worktree('ui', world.repository());
  const { stdout, stderr } = await world.run(['setup', 'claude', '--local', '--url', '-'], {
    ...NO_URL,
    input: `${url}\n`,
  });
  await (await world.agent({ ...NO_URL, cwd: ui })).send('shared');
  await startSession(world, 'gemini', NO_URL);
  await world.cli(['send', 'private'], { ...NO_URL, cwd: world.folder('blog') });
  expect((await world.history()).map(({ content }) => content)).toEqual([
    'Hans has joined the chat',
    'shared',
    'Friedrich has joined the chat',
  ]);
  expect(JSON.parse(await world.cli(['rooms', '--json']))).toHaveLength(1);
  expect(await world.cli(['tail', '--project', ui], { ...NO_URL, cwd: world.root })).toContain('shared');

  const written = ['.mcp.json', '.claude/settings.json'].map((file) =>
    readFileSync(`${world.project}/${file}`, 'utf8'),
  );
  expect([stdout, stderr, ...written, (await world.run(['doctor'], NO_URL)).stdout].join()).not.toContain(PASSWORD);
  expect(statSync(`${world.store}/config.json`).mode & 0o777).toBe(0o600);
  await world.cli(['setup', 'claude', '--local', '--url', 'local'], NO_URL);
  expect(await world.history(NO_URL)).toEqual([]);
});

test('a broken config.json that names a database is no reason to use the local store', async ({ world }) => {
  writeFileSync(
    `${world.folder('home', '.agent-messaging')}/config.json`,
    `{"projects": x"${world.env.AGENT_MESSAGING_URL}"`,
  );
  const { code, stderr } = await world.run(['send', 'hello'], NO_URL);
  expect([
    code,
    stderr.includes('config.json'),
    stderr.includes('pa55'),
    existsSync(`${world.store}/store.db`),
  ]).toEqual([1, true, false, false]);
});

test('export and import move a history between stores, with a warning of unseen mail', async ({ world }) => {
  await world.agent(NO_URL);
  await world.cli(['send', 'hello'], NO_URL);
  expect((await world.run(['export', 'room.json'], NO_URL)).stderr).toContain('unseen mail for Hans');
  await world.cli(['import', 'room.json']);
  expect(await world.history()).toMatchObject([{ sender: 'System' }, { sender: 'Human', content: 'hello' }]);
});

test('an agent is warned when it names a project on another store, and a misplaced address is not repeated', async ({
  world,
}) => {
  const url = world.env.AGENT_MESSAGING_URL;
  await world.cli(['setup', 'claude', '--url', url], NO_URL);
  const outsider = await world.agent({ ...NO_URL, cwd: world.folder('blog') });
  expect(await outsider.call('send_message', { message: 'a', project_path: world.project })).toContain(
    'on another store',
  );
  for (const args of [[url], [`--uri=${url}`], ['--url', `postgres://127.0.0.1/db&password=${PASSWORD}`]]) {
    const { code, stderr } = await world.run(['setup', ...args], NO_URL);
    expect([code > 0, stderr.includes(PASSWORD)]).toEqual([true, false]);
  }
});
