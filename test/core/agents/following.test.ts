import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { scanOverlaps } from '../../../src/core/claims/overlaps.js';
import { startSession } from '../../support/session.js';
import { sqliteTest, test } from '../../support/test.js';

const write = (file_path, fields = {}) => ({ tool_name: 'Write', tool_input: { file_path }, ...fields });
const isDenied = async (session, ...edit) =>
  JSON.stringify((await session.hook('PreToolUse', write(...edit))).json).includes('"deny"');

async function twoOnMain(sim, world) {
  writeFileSync(`${world.project}/types.ts`, 'start\n');
  const ui = world.worktree('ui', world.repository());
  const [hans, friedrich] = [await sim.startSession('claude'), await sim.startSession('claude')];
  await hans.connect();
  return { ui, hans, friedrich };
}

test.for(['hook', 'toolHook'])(
  "an agent's branch and claims follow it into a worktree and back, by %s",
  async (via, { sim, world }) => {
    const { ui, hans, friedrich } = await twoOnMain(sim, world);
    await hans.server.call('claim', { resources: ['before.ts'] });
    await hans[via]('PostToolUse', { cwd: ui });
    await hans.server.call('claim', { resources: ['after.ts'] });
    expect((await sim.who())[0]).toMatchObject({ name: 'Hans', branch: 'ui', directory: ui });
    for (const file of ['before.ts', 'after.ts']) {
      expect(await isDenied(friedrich, file)).toBe(false);
      expect(await isDenied(friedrich, `${ui}/${file}`)).toBe(true);
    }
    await hans[via]('PostToolUse');
    expect((await sim.who())[0].branch).toBe('main');
    expect(await isDenied(friedrich, 'after.ts')).toBe(true);
  },
);

test('an agent that has entered a worktree is told of overlaps with main', async ({ sim, world }) => {
  const { ui, hans } = await twoOnMain(sim, world);
  await hans.hook('PostToolUse', { cwd: ui });
  writeFileSync(`${ui}/types.ts`, 'ui\n');
  writeFileSync(`${world.project}/types.ts`, 'main\n');
  await scanOverlaps(sim.context(), (await sim.agent()).connection.sharedRoom);
  expect((await hans.hook('PostToolUse', { cwd: ui })).context).toContain(
    'Friedrich or Karl (branch main) has also changed types.ts',
  );
});

test.for([
  ['is gone', (world) => ({ cwd: `${world.project}/gone` })],
  ['lies outside the repository', (world) => ({ cwd: world.home })],
  ['is in another repository', (world) => ({ cwd: world.repository(world.folder('blog')) })],
  ["is a subagent's", (world) => ({ cwd: world.project, agent_id: 'sub' })],
])('a directory that %s leaves the agent where it was', async ([, fields], { sim, world }) => {
  const { ui, hans } = await twoOnMain(sim, world);
  await hans.hook('PostToolUse', { cwd: ui });
  await hans.hook('PostToolUse', fields(world));
  expect((await sim.who())[0].branch).toBe('ui');
});

test('when the worktree that it entered is removed, an agent is back where it started', async ({ sim, world }) => {
  const { ui, hans, friedrich } = await twoOnMain(sim, world);
  await hans.hook('PostToolUse', { cwd: ui });
  world.git(world.project, 'worktree', 'remove', ui);
  await hans.server.call('claim', { resources: ['a.ts'] });
  expect(await isDenied(friedrich, 'a.ts')).toBe(true);
});

test('with a marker, the room and its claims go along when the folder is renamed', async ({ world }) => {
  world.repository();
  await world.cli(['init']);
  const [hans, friedrich] = [await world.agent(), await startSession(world, 'claude')];
  await hans.call('claim', { resources: ['a.ts'] });
  const store = `${world.root}/store`;
  renameSync(world.project, store);
  expect(await isDenied(friedrich, 'a.ts', { cwd: store })).toBe(true);
  await hans.call('claim', { resources: [`${store}/b.ts`] });
  expect(await isDenied(friedrich, 'b.ts', { cwd: store })).toBe(true);
  expect(JSON.parse(await world.cli(['rooms', '--json'], { cwd: store }))).toMatchObject([
    { path: store, agents: ['Hans', 'Friedrich'] },
  ]);
});

test('without a marker, doctor says that the folder of a room is gone', async ({ world }) => {
  await world.cli(['send', 'hello']);
  renameSync(world.project, `${world.root}/store`);
  expect((await world.run(['doctor'], { cwd: `${world.root}/store`, env: { PATH: '' } })).stdout).toContain(
    `warn  room: ${world.project} has a room, but the folder is gone`,
  );
});

test('a machine stays the same when its host name changes', async ({ world }) => {
  const hans = await world.agent();
  await hans.call('claim', { resources: ['a.ts'] });
  writeFileSync(`${world.root}/rename.cjs`, 'require("node:os").hostname = () => "cafe-wifi.local";');
  const friedrich = await startSession(world, 'claude', {
    env: { NODE_OPTIONS: `--require ${world.root}/rename.cjs` },
  });
  expect(await isDenied(friedrich, 'a.ts')).toBe(true);
});

sqliteTest('a waiter is not given the mail of a room that has its key in a new store', async ({ world }) => {
  const waiter = await world.agent();
  // If its time is over when it goes on, it is refused. Neither result may hold the mail.
  const waiting = waiter.raw('wait_for_messages', { timeout_seconds: 3 });
  await waiter.join();
  process.kill(waiter.pid, 'SIGSTOP');
  rmSync(world.store, { recursive: true });
  const cwd = world.folder('blog');
  const [hans, friedrich] = [await world.agent({ cwd }), await world.agent({ cwd })];
  await friedrich.send('blog secret', { to: ['Hans'] });
  process.kill(waiter.pid, 'SIGCONT');
  expect((await waiting).text).not.toContain('secret');
  expect(await hans.call('heartbeat')).toContain('blog secret');
});

test('an agent whose first worktree was removed claims where it works now', async ({ sim, world }) => {
  const { ui, friedrich } = await twoOnMain(sim, world);
  const karl = await sim.startSession('claude', { cwd: ui });
  await karl.connect();
  await karl.toolHook('PostToolUse', { cwd: world.project });
  world.git(world.project, 'worktree', 'remove', ui);
  await karl.server.call('claim', { resources: ['b.ts'] });
  expect(await isDenied(friedrich, 'b.ts')).toBe(true);
});

test('an agent that changes rooms while in a worktree keeps its claims there', async ({ sim, world }) => {
  writeFileSync(`${world.folder('shop', 'web')}/a.ts`, '');
  const { ui, friedrich } = await twoOnMain(sim, world);
  await sim.init();
  const karl = await sim.startSession('claude', { cwd: `${world.project}/web` });
  await karl.hook('PostToolUse', { cwd: `${ui}/web` });
  await (await karl.connect()).call('claim', { resources: ['a.ts'] });
  rmSync(`${world.project}/.agent-messaging.json`);
  expect(await karl.server.call('get_agent_names')).toMatch(/Karl \(claude-code, branch ui.*\n +claims: a\.ts/);
  expect(await isDenied(friedrich, `${ui}/web/a.ts`)).toBe(true);
});

sqliteTest('when the store is deleted, running agents keep their names and are told', async ({ sim, world }) => {
  const [, friedrich] = [await sim.agent(), await sim.agent()];
  rmSync(world.store, { recursive: true });
  expect(await friedrich.call('heartbeat')).toMatch(/^You are: Friedrich\n.*The store was deleted/s);
});
