import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { scanOverlaps } from '../../../src/core/claims/overlaps.js';
import { test } from '../../support/test.js';

const edit = async (session, file_path) =>
  JSON.stringify((await session.hook('PreToolUse', { tool_name: 'Write', tool_input: { file_path } })).json);
const claim = async (agent, ...resources) => (await agent.raw('claim', { resources })).text;

async function rootAndWeb(sim, world) {
  world.repository();
  const web = world.folder('shop', 'packages', 'web');
  const [hans, friedrich] = [await sim.agent(), await sim.startSession('claude', { cwd: web })];
  await friedrich.connect();
  return { web, hans, friedrich };
}

test('files, ports and databases are protected across the rooms of a repository, and tasks are not', async ({
  sim,
  world,
}) => {
  const { hans, friedrich } = await rootAndWeb(sim, world);
  await claim(hans, 'packages/web/a.ts', '**/*.css', 'package.json', 'port:3000', 'db:test', 'task:login');
  for (const file of ['a.ts', 'deep/a.css', '../../package.json']) {
    expect(await edit(friedrich, file)).toMatch(/"deny".*Hans \(in the room of/);
    expect(await claim(friedrich.server, file)).toContain('Nothing was claimed');
  }
  for (const name of ['port:3000', 'db:test'])
    expect(await claim(friedrich.server, name)).toContain('Nothing was claimed');
  expect(await claim(friedrich.server, 'task:login', 'package.json', '../api/b.ts')).toContain(
    'Claimed: task:login, package.json, ../api/b.ts',
  );
  for (const file of ['packages/web/package.json', 'packages/api/b.ts'])
    expect(await claim(hans, file)).toContain(`Friedrich (in the room of`);
});

test('another repository is not affected', async ({ sim, world }) => {
  const { hans } = await rootAndWeb(sim, world);
  await claim(hans, 'port:3000', 'a.ts');
  expect(await claim(await sim.agent({ cwd: world.repository(world.folder('blog')) }), 'port:3000', 'a.ts')).toContain(
    'Claimed',
  );
});

test('nothing written in one room appears in another room of the repository', async ({ sim, world }) => {
  const ui = world.worktree('ui', world.repository());
  const { web, hans, friedrich } = await rootAndWeb(sim, world);
  const karl = await sim.agent({ cwd: ui });
  for (const peer of [hans, karl]) await peer.call('heartbeat', { status: 'SECRET status' });
  await hans.call('claim', { resources: ['packages/web/a.ts', 'port:3000', 'task:SECRET'], reason: 'SECRET reason' });
  await karl.call('claim', { resources: ['packages/web/b.ts'], reason: 'SECRET reason' });
  await karl.raw('claim', { resources: ['port:3000', 'task:SECRET'], reason: 'SECRET wish', wait_seconds: 0.01 });
  await hans.call('send_message', { message: 'SECRET question @all', wait_seconds: 0.01 });
  for (const top of [ui, world.project]) {
    mkdirSync(`${top}/packages/web`, { recursive: true });
    writeFileSync(`${top}/packages/web/c.ts`, top);
  }
  await scanOverlaps(sim.context(), karl.connection.sharedRoom);

  const shown = [friedrich.started.context, await edit(friedrich, 'a.ts'), await edit(friedrich, 'b.ts')];
  const calls = [
    ['claim', { resources: ['a.ts', 'port:3000', 'task:*'], wait_seconds: 0.01 }],
    ['release', { resources: ['port:3000'] }],
    ['send_message', { message: 'hello' }],
    ['search_messages', { query: 'question' }],
    ['wait_for_messages', { timeout_seconds: 0 }],
    ['read_messages'],
    ['get_agent_names'],
  ];
  for (const [name, args] of calls) shown.push((await friedrich.server.raw(name, args)).text);
  await hans.call('release', { note: 'SECRET note' });
  for (const event of ['PostToolUse', 'SessionStart'])
    shown.push((await friedrich.hook(event, { source: 'compact' })).context);
  shown.push(await world.cli(['who'], { cwd: web }));
  const all = shown.join('\n');
  for (const fact of [
    'has claimed a.ts',
    'another worktree',
    'In line: Karl, Friedrich',
    'has also changed c.ts',
    'is free now',
  ])
    expect(all).toContain(fact);
  expect(all).not.toMatch(/secret/i);
});

test('the briefing and doctor name the other rooms, and say how to make them one', async ({ live, world }) => {
  const { web, friedrich } = await rootAndWeb(live, world);
  expect(friedrich.started.context).toMatch(/in another room:\n- Hans.*setup --rooms repository/s);
  expect((await world.run(['doctor'], { cwd: web, env: { PATH: '' } })).stdout).toMatch(
    /warn +room: Hans in .*setup --rooms repository/s,
  );
});

test('setup --rooms repository joins running agents with their mail and claims, and going back loses nothing', async ({
  live,
  world,
}) => {
  const { web, hans, friedrich } = await rootAndWeb(live, world);
  const setup = (mode) => world.cli(['setup', '--rooms', mode], { env: { PATH: '' } });
  await claim(friedrich.server, 'a.ts');
  await live.say('said in web', { cwd: web });
  await setup('repository');
  expect(await friedrich.server.call('get_agent_names')).toMatch(/Hans, Friedrich\n.*claims: a\.ts.*said in web/s);
  expect(await hans.call('get_agent_names')).toContain('claims: packages/web/a.ts');
  expect(world.git(world.project, 'status', '--porcelain')).toBe('');

  await hans.send('said at the root', { to: ['Friedrich'] });
  await setup('directory');
  const back = await friedrich.server.call('read_messages');
  expect(back).toMatch(/said in web.*You are now in another room/s);
  const project_path = JSON.parse(/unseen mail in another room: .* (".*")/.exec(back)[1]);
  expect(await hans.check()).toContain('Friedrich is now in another room');
  expect(await friedrich.server.call('release')).toContain('Released: a.ts');
  expect(await friedrich.server.call('wait_for_messages', { project_path })).toContain('said at the root');
});

test('with one room for each repository, a marker still wins and a repository at the home is not joined', async ({
  live,
  world,
}) => {
  await world.cli(['setup', '--rooms', 'repository'], { env: { PATH: '' } });
  world.repository();
  world.repository(world.home);
  const web = world.folder('shop', 'web');
  await live.init({ cwd: web });
  const folders = [world.folder('shop', 'api'), web, world.folder('home', 'notes')];
  for (const cwd of folders) await world.cli(['send', 'hello'], { cwd });
  const paths = JSON.parse(await world.cli(['rooms', '--json'])).map(({ path }) => path);
  expect(paths.sort()).toEqual([folders[2], world.project, web]);
});

test('an unknown value for --rooms is refused by name, and changes nothing', async ({ world }) => {
  const file = `${world.folder('home', '.agent-messaging')}/config.json`;
  writeFileSync(file, '{"retention": 200}');
  expect(await world.run(['setup', 'claude', '--rooms', 'repo'])).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining('--rooms must be one of directory, repository, not "repo"'),
  });
  expect(readFileSync(file, 'utf8')).toBe('{"retention": 200}');
});

test('when git clean removes the marker, all are told and claims come along', async ({ sim, world }) => {
  world.repository();
  await sim.init();
  const { hans, friedrich } = await inOneRoom(sim, world);
  await claim(friedrich, 'a.ts');
  rmSync(`${world.project}/.agent-messaging.json`);
  expect(await friedrich.call('get_agent_names')).toMatch(/claims: a\.ts.*You are now in another room/s);
  expect(await claim(hans, 'web/a.ts')).toMatch(/Nothing was claimed.*Friedrich is now in another room/s);
});

async function inOneRoom(sim, world) {
  return { hans: await sim.agent(), friedrich: await sim.agent({ cwd: world.folder('shop', 'web') }) };
}

test('every path that an agent is shown can be passed back as it is', async ({ sim, world }) => {
  world.repository();
  await sim.init();
  const { hans, friedrich } = await inOneRoom(sim, world);
  expect(await claim(friedrich, 'a.ts')).toContain('Claimed: a.ts.');
  await claim(hans, 'api/b.ts', 'web/c.ts', 'd.ts');
  expect(await friedrich.call('get_agent_names')).toContain('claims: ../api/b.ts, ../d.ts, c.ts');
  expect(await claim(friedrich, '../api/b.ts')).toContain('Hans has claimed ../api/b.ts');
  await hans.call('release', { resources: ['web/c.ts'], to: 'Friedrich' });
  await hans.call('release', { resources: ['d.ts'], note: 'Done' });
  expect(await friedrich.check()).toMatch(
    new RegExp(`Handed over to you: \`c.ts\`.*Released: \`${world.project}/d.ts\``, 's'),
  );
  expect(await friedrich.call('release', { resources: ['a.ts', 'c.ts'] })).toContain('Released: a.ts, c.ts.');
});

test.for([
  ['with', true],
  ['without', false],
])('the workspaces of a Jujutsu repository %s a .git are one room', async ([, colocated], { sim, world }) => {
  // The layout that `jj workspace add ../second` leaves, as of jj 0.40.
  if (colocated) world.repository();
  world.folder('shop', '.jj', 'repo');
  writeFileSync(`${world.folder('second', '.jj')}/repo`, '../../shop/.jj/repo');
  const cwd = `${world.root}/second`;
  const [hans, friedrich] = [await sim.agent(), await sim.startSession('claude', { cwd })];
  await claim(hans, 'a.ts');
  expect(friedrich.started.context).toContain('Also working on this project:\n- Hans');
  expect(await edit(friedrich, 'a.ts')).toContain('another worktree');
  expect(await edit(friedrich, `${world.project}/a.ts`)).toContain('"deny"');
});
