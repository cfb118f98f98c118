import { expect } from 'vitest';
import { CAREFUL_LIMITS } from '../../src/clients/client.js';
import { CLIENTS, profileOf } from '../../src/clients/index.js';
import { addNote } from '../../src/store/notes.js';
import { startDashboard } from '../support/dashboard.js';
import { flood, textsIn } from '../support/flood.js';
import { createToken, httpAgent } from '../support/http.js';
import { test } from '../support/test.js';

const LONG = '部署完成🚀'.repeat(2000);

function expectWithin(text, { bytes = Infinity, characters = Infinity, lines = Infinity }) {
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(bytes);
  expect(text.length).toBeLessThanOrEqual(characters);
  expect(text.split('\n').length).toBeLessThanOrEqual(lines);
  expect(text.isWellFormed()).toBe(true);
}

const limitsOf = (id) => CLIENTS.find((client) => client.id === id).limits;

/** All that a session's hooks say after tools, until they have no more. */
async function drain(session) {
  const texts = [];
  while (texts.length < 100) {
    const { context } = await session.hook('PostToolUse', { tool_name: 'Read' });
    if (!context) break;
    expectWithin(context, limitsOf(session.client).hook);
    texts.push(context);
  }
  return texts.join('\n');
}

test('an unknown client has limits within those of every known one', () => {
  expect(profileOf('some-editor').limits).toBe(CAREFUL_LIMITS);
  for (const { limits } of CLIENTS)
    for (const way of ['hook', 'result']) {
      const { bytes, lines } = CAREFUL_LIMITS[way];
      expect(bytes).toBeLessThanOrEqual(Math.min(limits[way].bytes ?? Infinity, limits[way].characters ?? Infinity));
      expect(lines).toBeLessThanOrEqual(limits[way].lines ?? Infinity);
    }
});

test.for(['codex', 'gemini', 'opencode', 'cursor'])(
  'a flood fits the hooks of %s, and is whole',
  async (id, { sim }) => {
    const [hans, friedrich] = [await sim.agent(), await sim.startSession(id)];
    const sent = new Map();
    for (const text of flood(32_000)) sent.set(await hans.send(text, { to: ['Friedrich'] }), text);
    expect(textsIn(await drain(friedrich))).toEqual(sent);
  },
);

test('text that grows when it is made harmless still fits', async ({ sim }) => {
  const [hans, friedrich] = [await sim.agent(), await sim.startSession('codex')];
  const id = await hans.send('語語<hook_context'.repeat(1500), { to: ['Friedrich'] });
  const given = await drain(friedrich);
  expect(given).not.toContain('<hook_context');
  expect(textsIn(given).get(id).replaceAll('‹', '<')).toBe('語語<hook_context'.repeat(1500));
});

test('long mail with metadata is seen only after its last part', async ({ sim }) => {
  const [hans, friedrich] = [await sim.agent(), await sim.agent()];
  const id = await hans.send(LONG, { to: ['Friedrich'], metadata: { step: 1 } });
  const first = await friedrich.call('heartbeat');
  expect(await hans.call('read_messages', { id })).not.toContain('(seen)');
  const second = await friedrich.check();
  for (const text of [first, second]) expectWithin(text, CAREFUL_LIMITS.result);
  expect(textsIn(`${first}\n${second}`).get(id)).toBe(`${LONG}\nmetadata: {"step":1}`);
  expect(await hans.call('read_messages', { id })).toContain('(seen)');
});

test('over HTTP a result fits the client that asks', async ({ world }) => {
  const [dashboard, token] = await Promise.all([startDashboard(world), createToken(world, 'Builder')]);
  const builder = await httpAgent(world, dashboard, token, { client: 'copilot-cli', era: '2025' });
  await world.cli(['send', '--to', 'Builder', LONG]);
  const wait = () => builder.call('wait_for_messages', { timeout_seconds: 5 });
  const parts = [await wait(), await wait()];
  for (const text of parts) expectWithin(text, limitsOf('copilot').result);
  expect([...textsIn(parts.join('\n')).values()]).toEqual([LONG]);
});

test('mail that a listing has cut stays unseen, and goes on from the cut', async ({ sim }) => {
  const [hans, friedrich] = [await sim.agent(), await sim.agent()];
  const id = await hans.send(`${'a'.repeat(4000)}the end`, { to: ['Friedrich'] });
  expect(await friedrich.call('read_messages')).toContain(`read_messages with id ${id} and offset 4000`);
  expect(textsIn(await friedrich.check()).get(id)).toBe('the end');
});

test('reading the end of a message does not make its start seen', async ({ sim }) => {
  const [hans, friedrich] = [await sim.agent(), await sim.agent()];
  const id = await hans.send('start and end', { to: ['Friedrich'] });
  expect(textsIn(await friedrich.call('read_messages', { id, offset: 10 })).get(id)).toBe('end');
  expect(textsIn(await friedrich.check()).get(id)).toBe('start and end');
});

test('an offset never splits a character, and is refused past the end or without an id', async ({ world }) => {
  const hans = await world.agent();
  const id = await hans.send('a🚀b');
  expect(textsIn(await hans.call('read_messages', { id, offset: 2 })).get(id)).toBe('🚀b');
  expect(await hans.refused('read_messages', { id, offset: 4 })).toContain('has only 4 characters');
  expect(await hans.refused('read_messages', { offset: 10 })).toContain('page with before or after');
  expect(await hans.call('read_messages', { offset: 0 })).toContain('a🚀b');
});

test('a part that the client threw away comes again, even if the last part has followed it', async ({ sim }) => {
  const [hans, friedrich] = [await sim.agent(), await sim.agent()];
  const id = await hans.send(LONG, { to: ['Friedrich'] });
  const { handover } = await friedrich.raw('heartbeat');
  await friedrich.check();
  await handover.revoke();
  expect(textsIn(`${await friedrich.check()}\n${await friedrich.check()}`).get(id)).toBe(LONG);
});

test('a new session gets from its start the mail of which an earlier one had a part', async ({ sim }) => {
  const [hans, friedrich] = [await sim.agent(), await sim.agent()];
  const id = await hans.send(LONG, { to: ['Friedrich'] });
  await friedrich.check();
  await friedrich.close();
  const next = sim.session({ env: { AGENT_MESSAGING_NAME: 'Friedrich' } });
  expect(textsIn([await next.call('heartbeat'), await next.check(), await next.check()].join('\n')).get(id)).toBe(LONG);
});

test('pins that the briefing has no room for follow it, each once', async ({ sim }) => {
  const hans = await sim.agent();
  const pins = Array.from({ length: 20 }, (_, index) => `${index + 10}${'🚀'.repeat(298)}`);
  for (const text of pins) await hans.call('pin', { text });
  for (const tool of ['pin', 'get_agent_names']) expectWithin(await hans.call(tool), CAREFUL_LIMITS.result);
  const friedrich = await sim.startSession('codex');
  expectWithin(friedrich.started.context, limitsOf('codex').hook);
  const given = friedrich.started.context + (await drain(friedrich));
  expect(pins.map((pin) => given.split(pin).length - 1)).toEqual(pins.map(() => 1));
});

test('a note that is longer than a hook comes in parts, and holds up nothing', async ({ sim }) => {
  const friedrich = await sim.startSession('codex');
  await sim.context().store.write(async (tx) => {
    const { room, agent } = await tx.get('SELECT room, agent FROM members');
    for (const text of ['語'.repeat(9000), 'The next note']) await addNote(tx, room, agent, text);
  });
  const given = await drain(friedrich);
  expect(given.match(/語/g)).toHaveLength(9000);
  expect(given).toContain('The next note');
});
