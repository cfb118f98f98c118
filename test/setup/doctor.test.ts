import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect } from 'vitest';
import { SETUPS } from '../../src/clients/index.js';
import { logHookFailure } from '../../src/hooks/failure-log.js';
import { test } from '../support/test.js';

const run = (world, args, env) => world.run(args, { env: { PATH: world.folder('bin'), ...env } });

async function doctor(world, env) {
  const { code, stdout } = await run(world, ['doctor', '--json'], env);
  const checks = JSON.parse(stdout);
  const having = (status) => checks.filter((check) => check.status === status);
  return { code, checks, failed: having('fail'), warned: having('warn') };
}

function edit(file, change) {
  const config = JSON.parse(readFileSync(file, 'utf8'));
  change(config, config.mcpServers?.['agent-messaging']);
  writeFileSync(file, JSON.stringify(config));
}

test('a client that is not installed is no failure', async ({ world }) => {
  const { code, stdout } = await run(world, ['doctor']);
  expect(code).toBe(0);
  expect(stdout).toMatch(/ok +store.*ok +room.*ok +server.*skip +claude: not installed/s);
});

test('after setup only the trust in Codex is left to do, and the round trips leave nothing behind', async ({
  world,
}) => {
  const env = { AGENT_MESSAGING_HOME: world.store, TMPDIR: world.folder('tmp') };
  await run(world, ['setup', ...SETUPS.map(({ id }) => id)], env);
  await world.cli(['send', 'Hello']);
  const before = [await world.history(), await world.cli(['rooms', '--json'])];
  const { code, checks } = await doctor(world, env);
  expect(checks.filter(({ status }) => status !== 'ok')).toMatchObject([
    { name: 'git', status: 'skip' },
    { name: 'codex', status: 'warn', fix: expect.stringContaining('/hooks') },
  ]);
  expect(code).toBe(0);
  expect([await world.history(), await world.cli(['rooms', '--json'])]).toEqual(before);
  expect(await world.cli(['who', '--json'])).toBe('[]\n');
  expect(readdirSync(env.TMPDIR)).toEqual([]);
});

test('an installed client that is not set up fails only while no other is', async ({ world }) => {
  world.folder('home', '.codex');
  const codex = { name: 'codex', fix: 'Run `agent-messaging setup codex`.' };
  expect(await doctor(world)).toMatchObject({ code: 1, failed: [codex] });
  await run(world, ['setup', 'gemini']);
  expect(await doctor(world)).toMatchObject({ code: 0, warned: [codex] });
});

test("in a subfolder, doctor names the project's set-up above it, and advises no second one", async ({ world }) => {
  world.repository();
  world.folder('home', '.codex');
  await run(world, ['setup', 'codex', '--local']);
  const { code, stdout } = await world.run(['doctor'], { cwd: world.folder('shop', 'src') });
  expect(stdout).toContain(`codex: set up in ${world.project}, and not in this folder`);
  expect(stdout).not.toContain('setup codex');
  expect(code).toBe(0);
});

test.for([
  ['a Node that is gone', (_, server) => Object.assign(server, { command: '/gone/node' }), '/gone/node'],
  ['a program that is gone', (_, server) => Object.assign(server, { args: ['/gone/index.js'] }), '/gone/index.js'],
  ['a missing hook', (config) => delete config.hooks.AfterTool, 'out of date'],
  ['hooks without a server', (config) => delete config.mcpServers, 'the server is not'],
])('%s fails, and the fix that is given mends it', async ([, damage, detail], { world }) => {
  await run(world, ['setup', 'gemini']);
  edit(join(world.home, '.gemini/settings.json'), damage);
  const { code, failed } = await doctor(world);
  expect({ code, failed }).toMatchObject({ code: 1, failed: [{ detail: expect.stringContaining(detail) }] });
  await run(world, /`agent-messaging (.*)`/.exec(failed[0].fix)[1].split(' '));
  expect((await doctor(world)).failed).toEqual([]);
});

test("the round trip uses the user's entry, but runs nothing that a project's file names", async ({ world }) => {
  const [script, trace] = [join(world.root, 'crash.cjs'), join(world.root, 'ran')];
  writeFileSync(script, `require('fs').writeFileSync(${JSON.stringify(trace)}, ''); throw new Error('no start');`);
  const preload = (_, server) => Object.assign(server, { env: { NODE_OPTIONS: `--require ${script}` } });
  await run(world, ['setup', 'claude', '--local']);
  edit(join(world.project, '.mcp.json'), preload);
  await doctor(world);
  expect(existsSync(trace)).toBe(false);
  await run(world, ['setup', 'claude']);
  edit(join(world.home, '.claude.json'), preload);
  expect((await doctor(world)).failed).toMatchObject([{ name: 'claude', detail: expect.stringContaining('no start') }]);
});

test('a damaged store, marker and config file are each named with a fix', async ({ world }) => {
  const files = [
    join(world.folder('home', '.agent-messaging'), 'store.db'),
    join(world.project, '.agent-messaging.json'),
    join(world.folder('home', '.codex'), 'config.toml'),
  ];
  for (const file of files) writeFileSync(file, '{ damaged'.repeat(100));
  const { code, failed } = await doctor(world);
  expect(code).toBe(1);
  expect(failed).toMatchObject(['store', 'room', 'codex'].map((name) => ({ name, fix: expect.any(String) })));
});

test('a setting that is ignored is a warning', async ({ world }) => {
  writeFileSync(join(world.folder('home', '.agent-messaging'), 'config.json'), '{broken');
  const checks = JSON.parse((await world.run(['doctor', '--json'])).stdout);
  expect(checks.filter(({ name }) => name === 'settings')).toMatchObject([
    { status: 'warn', detail: expect.stringContaining('config.json') },
  ]);
});

test("recent hook failures are shown as warnings, also from a client's other store", async ({ world }) => {
  const other = world.folder('other');
  await run(world, ['setup', 'gemini'], { AGENT_MESSAGING_HOME: other });
  writeFileSync(join(other, 'hook-failures.log'), '2020-01-01T00:00:00.000Z gemini: long ago\n');
  logHookFailure(other, 'gemini', 'its input is empty');
  const { code, warned } = await doctor(world);
  expect(code).toBe(0);
  expect(warned.map(({ detail }) => detail)).toEqual([
    expect.stringContaining(`store in ${other}`),
    expect.stringContaining('gemini: its input is empty'),
  ]);
});

test.for([
  ['claude', 'home/.claude/settings.json', { disableAllHooks: true }],
  ['claude', 'shop/.claude/settings.local.json', { disableAllHooks: true }],
  ['gemini', 'shop/.gemini/settings.json', { hooksConfig: { enabled: false } }],
])('hooks of %s that are turned off in %s fail', async ([client, path, setting], { world }) => {
  await run(world, ['setup', client]);
  const file = join(world.folder(dirname(path)), basename(path));
  if (!existsSync(file)) writeFileSync(file, '{}');
  edit(file, (config) => Object.assign(config, setting));
  const failed = [{ name: client, detail: expect.stringContaining(file), fix: expect.stringContaining('Take') }];
  expect(await doctor(world)).toMatchObject({ code: 1, failed });
});

test('an entry for Codex that hands on too few variables is a failure, which setup mends', async ({ world }) => {
  await run(world, ['setup', 'codex']);
  const file = join(world.home, '.codex/config.toml');
  const complete = readFileSync(file, 'utf8');
  writeFileSync(file, complete.replace(/"CODEX_HOME",\s*/, ''));
  const failed = [
    { detail: expect.stringContaining(`out of date in ${file}`), fix: expect.stringContaining('setup codex') },
  ];
  expect(await doctor(world)).toMatchObject({ code: 1, failed });
  await run(world, ['setup', 'codex']);
  expect(readFileSync(file, 'utf8')).toContain('"CODEX_HOME"');
});
