import { createHash } from 'node:crypto';
import { readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { pathToFileURL } from 'node:url';
import { expect } from 'vitest';
import { listRooms } from '../../../src/core/views/room-list.js';
import { test } from '../../support/test.js';
import { POSTGRES } from '../../support/world.js';

const rooms = async (world) => JSON.parse(await world.cli(['rooms', '--json']));

test('every spelling of a directory is one room', async ({ world }) => {
  const cafe = world.folder('home', 'cafe\u0301 1');
  symlinkSync(world.folder('home', 'cafe\u0301 1', 'sub'), `${world.root}/link`);
  symlinkSync(cafe, `${world.root}/alias`);
  const hans = await world.agent({ cwd: cafe });
  const spellings = [
    `${cafe}/`,
    '.',
    'sub/..',
    'missing/..',
    '../cafe\u0301 1',
    '~/cafe\u0301 1',
    pathToFileURL(cafe).href,
    `${world.root}/alias`,
    `${world.root}/link/..`,
    cafe.normalize(),
  ];
  for (const project_path of spellings) await hans.send('hello', { project_path });
  const id = createHash('sha256')
    .update((POSTGRES ? `${hostname()}:` : '') + cafe.normalize())
    .digest('hex');
  expect(await rooms(world)).toMatchObject([{ id, messages: spellings.length + 1 }]);
});

test('rooms are isolated, and one agent has one name in all', async ({ sim, world }) => {
  const blog = world.folder('blog');
  const [hans, friedrich] = [await sim.agent(), await sim.agent({ cwd: blog })];
  await hans.send('shop secret');
  await hans.call('heartbeat', { status: 'secret status' });
  await hans.send('visiting', { project_path: blog });
  const seen = [
    await friedrich.call('read_messages'),
    await friedrich.call('search_messages', { query: 'secret' }),
    await friedrich.call('get_agent_names'),
  ].join();
  expect(seen).toContain('Hans: visiting');
  expect(seen).not.toContain('secret');
  await hans.close();
  for (const cwd of [blog, world.project])
    expect((await sim.history({ cwd })).at(-1).content).toBe('Hans has left the chat');
});

test('looking at a room that does not exist creates nothing, and a send says that its path is not on disk', async ({
  sim,
}) => {
  const hans = await sim.agent();
  const project_path = '/no/such/project';
  expect(await hans.call('read_messages', { project_path })).toContain('Last 0 message(s):');
  expect(await hans.call('search_messages', { project_path, query: 'a' })).toContain('Found 0 message(s):');
  expect(await hans.call('get_agent_names', { project_path })).toContain('(none)');
  expect(await listRooms(sim.context())).toHaveLength(1);
  expect(await hans.call('send_message', { project_path, message: 'a' })).toContain('not on disk');
  expect(await hans.call('send_message', { project_path, message: 'b' })).not.toContain('not on disk');
});

test('a linked worktree shares the room, and a repository of the same name does not', async ({ sim, world }) => {
  world.repository();
  const hans = await sim.agent();
  await hans.send('shop secret');
  const friedrich = await sim.agent({ cwd: world.worktree('ui') });
  expect(await friedrich.call('read_messages')).toContain('shop secret');
  expect(await hans.call('get_agent_names')).toMatch(/Friedrich \(test-client, branch ui/);
  const stranger = await sim.agent({ cwd: world.repository(world.folder('elsewhere', 'shop')) });
  expect((await stranger.call('read_messages')) + (await stranger.call('get_agent_names'))).not.toMatch(/secret|Hans/);
});

test('worktrees of a bare repository are one room', async ({ sim, world }) => {
  world.git(world.root, 'clone', '--bare', world.repository(), 'bare.git');
  const [one, two] = ['one', 'two'].map((branch) => world.worktree(branch, `${world.root}/bare.git`));
  await sim.say('hello', { cwd: one });
  expect(await sim.history({ cwd: two })).toHaveLength(1);
});

test('a split repository is named, and init joins it with history and agents', async ({ world }) => {
  world.repository();
  const web = world.folder('shop', 'web');
  const [hans, friedrich] = [await world.agent(), await world.agent({ cwd: web })];
  await friedrich.send('said below');
  const hint = `Friedrich: reach them with project_path "${web}"`;
  expect(await hans.call('send_message', { message: 'said above' })).toContain(hint);
  expect(await hans.call('get_agent_names')).toContain(hint);

  const output = await world.cli(['init']);
  expect(output).toContain(`replaces the room of ${web}`);
  expect(await hans.call('get_agent_names')).toMatch(/room:\nHans, Friedrich\n(?!.*another room)/s);
  expect(await friedrich.call('read_messages')).toContain('said above');
  expect(await world.cli(['tail', '--room', /--room (\w+)/.exec(output)[1]])).toContain('said below');

  const marker = readFileSync(`${world.project}/.agent-messaging.json`, 'utf8');
  expect(Object.keys(JSON.parse(marker))).toEqual(['room']);
  await world.cli(['init']);
  expect(readFileSync(`${world.project}/.agent-messaging.json`, 'utf8')).toBe(marker);
});

test('the file from init decides in worktrees and clones, but not in a nested repository', async ({ sim, world }) => {
  world.repository();
  const linked = world.worktree('ui');
  await sim.init();
  await sim.say('hello');
  world.repository();
  world.git(world.root, 'clone', world.project, 'clone');
  for (const cwd of [linked, world.folder('ui', 'deep'), world.folder('clone', 'deep')])
    expect(await sim.history({ cwd })).toHaveLength(1);
  expect(await sim.history({ cwd: world.repository(world.folder('shop', 'vendor')) })).toEqual([]);
  rmSync(`${world.project}/.agent-messaging.json`);
  expect(await sim.history()).toHaveLength(1);
});

test("a room file from init cannot name another path's room, and a broken one is named", async ({ world }) => {
  await world.cli(['send', 'secret']);
  const cwd = world.folder('cloned');
  writeFileSync(`${cwd}/.agent-messaging.json`, `\ufeff{"room":\r\n"${(await rooms(world))[0].id}"}`);
  expect(await world.history({ cwd })).toEqual([]);
  writeFileSync(`${cwd}/.agent-messaging.json`, '<<<<<<< HEAD');
  expect(await world.run(['send', 'x'], { cwd })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`${cwd}/.agent-messaging.json`),
  });
});

test('a room of notices alone is dropped after a day with nobody in it', async ({ sim, world }) => {
  const [hans, friedrich] = [await sim.agent(), await sim.agent({ cwd: world.folder('blog') })];
  await hans.send('worth keeping');
  await Promise.all([hans.close(), friedrich.close()]);
  sim.now += 23 * 3600_000;
  expect(await listRooms(sim.context())).toHaveLength(2);
  sim.now += 2 * 3600_000;
  expect(await listRooms(sim.context())).toMatchObject([{ path: world.project }]);
});

test('an agent whose worktree is removed stays in its room', async ({ sim, world }) => {
  const cwd = world.worktree('ui', world.repository());
  const hans = await sim.agent({ cwd });
  world.git(world.project, 'worktree', 'remove', cwd);
  await hans.send('merged');
  expect((await sim.history()).at(-1).content).toBe('merged');
});

test('init in a linked worktree joins the agents of all worktrees', async ({ sim, world }) => {
  const cwd = world.worktree('ui', world.repository());
  const hans = await sim.agent({ cwd: world.folder('shop', 'web') });
  await sim.init({ cwd });
  await hans.send('still together');
  expect((await sim.history({ cwd })).at(-1).content).toBe('still together');
});

test('an agent whose directory gets another room leaves the first', async ({ sim, world }) => {
  world.repository();
  await sim.init();
  const cwd = world.folder('shop', 'web');
  const [hans, friedrich] = [await sim.agent(), await sim.agent({ cwd })];
  await sim.init({ cwd });
  await friedrich.send('elsewhere');
  expect(await hans.call('get_agent_names')).toMatch(/room:\nHans\n.*in another room/s);
});

test('an agent is told when a pulled file replaces its room', async ({ sim, world }) => {
  await sim.init();
  const cwd = world.folder('clone');
  const hans = await sim.agent({ cwd });
  writeFileSync(`${cwd}/.agent-messaging.json`, readFileSync(`${world.project}/.agent-messaging.json`));
  expect(await hans.call('read_messages')).toContain(`replaces the room of ${cwd}`);
});
