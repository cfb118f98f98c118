import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { startDashboard } from '../support/dashboard.js';
import { createToken, httpAgent, post, toolCall } from '../support/http.js';
import { CHECKOUT, RELEASES } from './support/releases.js';
import { onEachStore, stop, test } from './support/test.js';
import { leave } from './support/work.js';

/** Enough for a sealed block of 256, with rows after it. */
const MESSAGES = 305;
const NOW = { timeout_seconds: 0 };

const named = (name) => ({ env: { AGENT_MESSAGING_NAME: name } });

async function fillBlock(agent) {
  for (let index = 0; index < MESSAGES; index++) await agent.send(`step ${index}.`);
}

describe.for(onEachStore(RELEASES))('a store of $name on $store', ({ folder, store }) => {
  test('keeps its whole history, which can be read, searched and added to', async ({ machine }) => {
    const world = machine(folder, store);
    const other = { cwd: world.folder('other') };
    await world.cli(['init'], other);
    await world.cli(['send', 'in another room'], other);
    const hans = await world.agent({ env: { MCP_MESSAGE_RETENTION_LIMIT: '5000' } });
    const first = await hans.send('Größe 🎉\nsecond line', { metadata: { list: [1, null] }, message_type: 'command' });
    await world.cli(['send', '--to', 'Hans', '--reply-to', `${first}`, 'an early reply']);
    await fillBlock(hans);
    await leave(hans);
    const history = await world.history();
    const rooms = await world.json('rooms');
    expect(history.length).toBeGreaterThan(MESSAGES);
    expect(existsSync(join(world.store, 'store.db'))).toBe(store === 'SQLite');

    world.upgrade();
    expect(await world.history()).toMatchObject(history);
    expect(await world.json('rooms')).toMatchObject(rooms);
    expect(await world.cli(['tail'], other)).toContain('in another room');
    const reader = await world.agent();
    expect(await reader.call('search_messages', { query: 'GRÖ second' })).toContain('Größe 🎉');
    expect(await reader.call('read_messages', { id: first })).toContain('an early reply');
    await reader.send('after the upgrade');
    const longer = await world.history();
    expect(longer.slice(0, history.length)).toMatchObject(history);
    expect(longer.map(({ id }) => Number(id))).toEqual(longer.map((_, index) => index + 1));
  });

  test('keeps names, and gives each agent the mail that it had not seen, sealed or not', async ({ machine }) => {
    const world = machine(folder, store);
    const hans = await world.agent({ client: 'first' });
    const friedrich = await world.agent({ client: 'second' });
    const reviewer = await world.agent({ client: 'third', ...named('Reviewer') });
    await hans.send('seen before', { to: ['Friedrich'] });
    await friedrich.call('wait_for_messages', NOW);
    await leave(friedrich);
    await leave(reviewer);
    await hans.send('unseen and sealed', { to: ['Friedrich'] });
    await fillBlock(hans);
    await hans.send('unseen and recent', { to: ['Friedrich', 'Reviewer'] });
    await hans.kill();

    world.upgrade();
    expect((await world.agent({ client: 'newcomer' })).name).toBe('Karl');
    expect((await world.agent({ client: 'first' })).name).toBe('Hans');
    const returned = await world.server({ client: 'second' });
    const mail = await returned.call('wait_for_messages', NOW);
    expect(mail).toMatch(/^You are: Friedrich\n.*unseen and sealed.*unseen and recent/s);
    expect(mail).not.toContain('seen before');
    expect(await returned.call('wait_for_messages', NOW)).not.toContain('unseen and');
    expect(await (await world.server(named('Reviewer'))).call('wait_for_messages', NOW)).toContain('unseen and recent');
  });

  // An agent with a token stays in its room when `serve` stops, so its claims and questions outlive every process.
  test('keeps tokens, claims, open questions and the address of the dashboard', async ({ machine }) => {
    const world = machine(folder, store);
    const token = await createToken(world, 'Builder');
    const revoked = await createToken(world, 'Former');
    await world.cli(['token', 'revoke', 'Former']);
    const before = await startDashboard(world);
    const builder = await httpAgent(world, before, token);
    await builder.call('heartbeat', { status: 'Building' });
    await builder.call('claim', { resources: ['src/a.ts', 'web/**/*.css', 'task:login'], reason: 'the login page' });
    const question = await builder.send('May it ship?', { to: ['human'], wait_seconds: 0.1 });
    await builder.close();
    await stop(before);
    const agents = await world.json('who');
    const tokens = await world.json('token', 'list');

    world.upgrade();
    expect(await world.json('who')).toMatchObject(agents);
    expect(await world.json('token', 'list')).toMatchObject(tokens);
    const hans = await world.agent();
    for (const resource of ['src', 'web/styles/a.css', 'task:login']) {
      expect(await hans.refused('claim', { resources: [resource] })).toMatch(/Builder.*the login page/s);
    }
    expect(await world.cli(['who'])).toContain('May it ship?');
    await world.cli(['send', '--reply-to', `${question}`, 'Yes, ship it']);
    expect(await world.cli(['who'])).not.toContain('May it ship?');

    const after = await startDashboard(world);
    expect(new URL(after.url).search).toBe(new URL(before.url).search);
    expect((await post(after, revoked, toolCall('get_agent_names'))).status).toBe(401);
    const returned = await httpAgent(world, after, token, { join: false });
    expect(await returned.call('wait_for_messages', NOW)).toMatch(/^You are: Builder\n.*Yes, ship it/s);
    expect(await returned.call('release', {})).toMatch(/^Released: .*task:login/m);
  });
});

test.for(RELEASES)(
  '$name imports the messages of an export that has tasks and pins',
  async ({ folder }, { machine }) => {
    const [current, old] = [machine(CHECKOUT), machine(folder)];
    for (const args of [
      ['send', 'Hello'],
      ['task', 'add', 'Schema'],
      ['pin', 'Use cents'],
    ])
      await current.cli(args);
    const file = join(current.root, 'room.json');
    await current.cli(['export', file]);
    await old.cli(['import', file, '--project', old.project]);
    expect(await old.cli(['tail'])).toContain('Human: Hello');
  },
);
