import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { HOUR } from '../../src/base/clock.js';
import { sha256 } from '../../src/base/hash.js';
import { profileOf } from '../../src/clients/index.js';
import { TokenConnection } from '../../src/core/connections/token.js';
import * as tokens from '../../src/core/connections/tokens.js';
import { locate } from '../../src/core/rooms/places.js';
import { TOKEN_LIMITS } from '../../src/http/allowance.js';
import { callTool } from '../../src/mcp/call.js';
import { startDashboard } from '../support/dashboard.js';
import { createToken, httpAgent, post, toolCall } from '../support/http.js';
import { range, test } from '../support/test.js';
import { until } from '../support/world.js';

async function served(world) {
  const [dashboard, token] = await Promise.all([startDashboard(world), createToken(world, 'Builder')]);
  return { dashboard, token, builder: await httpAgent(world, dashboard, token) };
}

async function simulated(sim, name) {
  const { project } = sim.world;
  const { secret } = await tokens.createToken(sim.context(), locate(project, project), name);
  const connection = new TokenConnection(sim.context(), await tokens.findToken(sim.store, tokens.hashOf(secret)));
  const call = { connection, client: profileOf('test-client'), subagent: false, signal: new AbortController().signal };
  return { secret, call: async (tool, args = {}) => (await callTool(tool, args, call)).text };
}

test('token create prints only the token, and refuses a name that is in use', async ({ live, world }) => {
  await live.agent();
  expect(await world.cli(['token', 'create', 'Jürgen'])).toMatch(/^amt_[\w-]{43}\n$/);
  for (const [args, code, words] of [
    [['create', 'juergen'], 1, 'Jürgen has a token already'],
    [['create', 'hans'], 1, 'Hans is an active agent'],
    [['create', 'Human'], 2, 'reserved'],
    [['create'], 2, 'Name the agent'],
    [['revoke', 'Hans'], 1, 'These have one: Jürgen'],
    [['revoke', 'Jürgen', '--project', world.home], 1, 'has no token in this room'],
  ]) {
    expect(await world.run(['token', ...args])).toEqual({ code, stdout: '', stderr: expect.stringContaining(words) });
  }
  expect(JSON.parse(await world.cli(['token', 'list', '--json']))).toEqual([
    {
      name: 'Jürgen',
      room: expect.any(String),
      path: world.project,
      active: false,
      created: expect.any(String),
      lastUsed: null,
    },
  ]);
  await world.cli(['token', 'revoke', 'Jürgen']);
  expect(await world.cli(['token', 'list'])).toContain('No tokens');
});

test('the store holds only the hash of a token', async ({ sim }) => {
  const { secret } = await simulated(sim, 'Builder');
  const rows = JSON.stringify(await sim.store.read((tx) => tx.all('SELECT * FROM tokens')));
  expect(rows).toContain(sha256(secret));
  expect(rows).not.toContain(secret.slice(4));
});

test('no session gets the name of an agent with a token, even when names run out', async ({ sim }) => {
  await simulated(sim, 'Hans');
  const asking = sim.session({ env: { AGENT_MESSAGING_NAME: 'hans' } });
  expect(await asking.call('get_agent_names')).toContain('Hans has a token. You are Friedrich instead.');
  const names = [];
  for (const _ of range(50)) names.push((await sim.agent()).name);
  expect(names).not.toContain('Hans');
  expect(names).toContain('Hans2');
});

test("a token's agent leaves after an idle hour, and returns under its name with its mail", async ({ sim }) => {
  const builder = await simulated(sim, 'Builder');
  await builder.call('claim', { resources: ['task:login'] });
  sim.now += 50 * HOUR;
  const hans = await sim.agent();
  expect(await hans.call('send_message', { message: 'Welcome back', to: ['Builder'] })).toContain('Away, so it waits');
  expect(await builder.call('get_agent_names')).toMatch(
    /^You are: Builder.*Welcome back.*You no longer hold task:login/s,
  );
});

test('a missing, wrong or revoked token is refused, and no token opens the dashboard', async ({ world }) => {
  const { dashboard, token, builder } = await served(world);
  const revoked = await createToken(world, 'Gone');
  await world.cli(['token', 'revoke', 'Gone']);
  const secret = new URL(dashboard.url).searchParams.get('secret');
  for (const given of [undefined, 'nonsense', `amt_${'a'.repeat(43)}`, revoked, secret]) {
    const response = await post(dashboard, given, toolCall('read_messages'));
    expect([response.status, response.headers.get('www-authenticate')]).toEqual([
      401,
      expect.stringMatching(/^Bearer/),
    ]);
  }
  const cookie = (await dashboard.cookie()).replace(/=.*/, `=${token}`);
  const headers = { authorization: `Bearer ${token}`, cookie };
  expect((await fetch(`${dashboard.origin}/api/rooms`, { headers })).status).toBe(401);
  expect((await fetch(`${dashboard.origin}/?secret=${token}`)).status).toBe(401);
  const foreign = { headers: { origin: 'http://localhost:1' } };
  expect((await post(dashboard, token, toolCall('read_messages'), foreign)).status).toBe(403);
  await builder.send('Unaffected');
});

test('a token reaches no other room, and hears of none', async ({ world }) => {
  world.repository();
  const other = world.folder('shop', 'secret-plans');
  const earlier = await world.agent({ cwd: other, env: { AGENT_MESSAGING_NAME: 'Builder' } });
  const hans = await world.agent({ cwd: other });
  await earlier.kill('SIGTERM');
  await hans.send('Private', { to: ['Builder'] });
  const { builder } = await served(world);

  const refusals = new Set();
  for (const project_path of [other, 'secret-plans', '..', '~', join(world.root, 'missing')]) {
    refusals.add(await builder.refused('read_messages', { project_path }));
    refusals.add(await builder.refused('send_message', { message: 'Hello', project_path }));
  }
  expect([...refusals]).toEqual([expect.stringContaining('your token is for one room')]);
  await expect(builder.raw('hook', { client: 'claude', cwd: other })).rejects.toMatchObject({
    code: -32602,
    message: expect.stringContaining('Unknown tool'),
  });
  const meta = { sessionId: 'other', threadId: 'other' };
  for (const [tool, args] of [
    ['get_agent_names', { project_path: world.project }],
    ['send_message', { message: 'Anyone?' }],
    ['wait_for_messages', { timeout_seconds: 0 }],
  ]) {
    const text = await builder.call(tool, args, { meta });
    expect(text).toMatch(/^You are: Builder/);
    expect(text).not.toMatch(/Hans|secret-plans|another room|Private|branch/);
  }
  expect(await hans.refused('send_message', { message: 'More', to: ['Builder'] })).toContain('No agent named');
});

test("a token's paths are not looked up on the server's disk", async ({ live, world }) => {
  world.repository();
  mkdirSync(join(world.project, 'real'));
  symlinkSync('real', join(world.project, 'link'));
  writeFileSync(join(world.project, 'notes '), '');
  const [{ builder }, hans] = await Promise.all([served(world), live.agent()]);
  expect(await builder.call('claim', { resources: ['link/a.ts', 'notes '] })).toContain('Claimed: link/a.ts, notes.');
  for (const path of ['../home', '~/a.ts', world.home, 'C:\\shop\\a.ts', `file://${world.project}/a.ts`]) {
    expect(await builder.refused('claim', { resources: [path] })).toContain('outside the project');
  }
  expect(await builder.call('get_agent_names')).toContain('- Builder (test-client)');
  world.git(world.project, 'switch', '-c', 'unreported');
  expect(await builder.call('get_agent_names')).not.toContain('unreported');
  expect(await hans.call('get_agent_names')).toContain('unreported');
});

test('a token follows its room when init replaces it', async ({ live, world }) => {
  const dashboard = await startDashboard(world);
  const builder = await httpAgent(
    world,
    dashboard,
    await createToken(world, 'Builder', { cwd: world.folder('shop', 'web') }),
  );
  await world.cli(['init']);
  await builder.send('Moved');
  expect((await live.history()).at(-1)).toMatchObject({ sender: 'Builder', content: 'Moved' });
});

test('an oversized body, a batch and broken JSON are refused', async ({ world }) => {
  const { dashboard, token, builder } = await served(world);
  expect((await post(dashboard, token, toolCall('send_message', { message: 'x'.repeat(300_000) }))).status).toBe(413);
  expect((await post(dashboard, token, [toolCall('read_messages')])).status).toBe(400);
  expect((await post(dashboard, token, '{')).status).toBe(400);
  await builder.send('Unaffected');
});

test('a flood and too many calls at once are refused, and other agents go on', async ({ world }) => {
  const { dashboard, builder } = await served(world);
  const [flooder, hoarder] = [await createToken(world, 'Flooder'), await createToken(world, 'Hoarder')];
  const ping = async (token) => {
    const response = await post(dashboard, token, { jsonrpc: '2.0', id: 1, method: 'ping' });
    return { status: response.status, retry: response.headers.get('retry-after'), text: await response.text() };
  };
  const flood = () => Promise.all(range(50).map(() => ping(flooder)));
  const refused = await until(async () => (await flood()).find(({ status }) => status !== 200));
  expect(refused).toEqual({ status: 429, retry: '1', text: expect.stringContaining('20 a second') });
  await builder.call('get_agent_names');

  const control = new AbortController();
  const wait = toolCall('wait_for_messages', { timeout_seconds: 50 });
  const held = await Promise.all(range(TOKEN_LIMITS.atOnce).map(() => post(dashboard, hoarder, wait, control)));
  expect(await ping(hoarder)).toEqual({ status: 429, retry: '1', text: expect.stringContaining('16 at once') });
  await builder.call('get_agent_names');
  expect(held.every(({ ok }) => ok)).toBe(true);
  control.abort();
  for (const token of [flooder, hoarder]) await until(async () => (await ping(token)).status === 200);
});
