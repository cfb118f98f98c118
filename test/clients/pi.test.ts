import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { WAKE_NOTICE } from '../../src/clients/client.js';
import { recentHookFailures } from '../../src/hooks/failure-log.js';
import { startSession } from '../support/session.js';
import { worker } from '../support/work.js';
import { PROGRAM, until } from '../support/world.js';
import { installPi } from './support/pi.js';
import { test } from './support/sandbox.js';
import { activeAgents, mail, nameFromHooks, nameFromServer, step, testHeadlessDelivery } from './support/scenarios.js';

const PROMPT = 'Tidy the shop';
const MAIL = 'The orders table is now called purchases';
const HOW_TO = 'How to use the room';

const textInRole = (turn, wanted) => JSON.stringify(turn.body.messages.filter(({ role }) => role === wanted));

/** pi in a terminal, before its first prompt, and a peer. */
async function inTerminal(sandbox, pi) {
  const { world } = sandbox;
  const peer = await world.agent();
  const terminal = await pi.interactive();
  const agent = async () => (await activeAgents(world)).find(({ name }) => name !== peer.name);
  const becomes = (wanted) => expect.poll(agent, { timeout: 45_000, interval: 200 }).toMatchObject(wanted);
  await becomes({ state: 'idle' });
  const { name } = await agent();
  await terminal.shows(`agent-messaging: this is ${name}`);
  async function prompt(words) {
    await terminal.type(words);
    return pi.model.next();
  }
  return { peer, terminal, name, becomes, prompt };
}

testHeadlessDelivery(installPi);

test("set up for a project, pi can neither edit a peer's claim nor reset a peer's work", async ({ world, sandbox }) => {
  const content = (path) => readFileSync(join(world.project, path), 'utf8');
  for (const path of ['claimed.txt', 'theirs.txt']) writeFileSync(join(world.project, path), 'committed\n');
  world.repository();
  const holder = await world.agent();
  await holder.call('claim', { resources: ['claimed.txt'] });
  const peer = await worker({ world, startSession: (client, options) => startSession(world, client, options) });
  await peer.edit('theirs.txt', 'by the peer\n');
  sandbox.link('agent-messaging', PROGRAM);
  const pi = await installPi(sandbox, ['--local', '--portable']);
  pi.headless(PROMPT, ['--approve']);

  let turn = await pi.model.next();
  expect(turn.body.tools.map((tool) => tool.function.name)).toContain('mcp__agent_messaging__send_message');
  expect(turn.count(HOW_TO)).toBe(1);

  turn = await step(pi, turn, pi.replies.edit('claimed.txt', 'by pi\n'));
  expect(turn.body.messages.at(-1).content).toContain(holder.name);
  const edits = [{ oldText: 'committed', newText: 'by pi' }];
  turn = await step(pi, turn, { tool: 'edit', input: { path: '@claimed.txt', edits } });
  expect(turn.body.messages.at(-1).content).toContain(holder.name);
  expect(content('claimed.txt')).toBe('committed\n');

  turn = await step(pi, turn, pi.replies.shell('git reset --hard'));
  expect(turn.body.messages.at(-1).content).toContain('theirs.txt');
  expect(content('theirs.txt')).toBe('by the peer\n');
});

test('with portable entries and no package, pi says nothing of us', async ({ sandbox }) => {
  const pi = await installPi(sandbox, ['--local', '--portable']);
  const run = pi.headless(PROMPT, ['--approve']);
  (await step(pi, await pi.model.next(), pi.replies.work())).say('Done');
  expect(await run.done).toEqual({ code: 0, stdout: 'Done\n', stderr: '' });
});

test('pi is woken by the notice alone, and is briefed again after /compact and /new', async ({ world, sandbox }) => {
  const pi = await installPi(sandbox);
  const { peer, terminal, name, becomes, prompt } = await inTerminal(sandbox, pi);

  expect(await mail(peer, name, MAIL)).toContain(`Being woken: ${name}`);
  let turn = await pi.model.next();
  expect(turn.count(WAKE_NOTICE)).toBe(1);
  await terminal.shows(`${name} was woken by mail from ${peer.name}`);
  turn = await step(pi, turn, pi.replies.ours('claim', { resources: ['cart.ts'] }));
  expect(textInRole(turn, 'tool')).toContain(MAIL);
  expect(textInRole(turn, 'tool')).toContain(HOW_TO);
  expect(textInRole(turn, 'user')).not.toContain(peer.name);
  turn.say('Noted');
  await becomes({ state: 'idle' });

  await terminal.type('/compact');
  await terminal.shows(/Compacted from/i);
  turn = await prompt('Carry on');
  expect(turn.count('Your claims: cart.ts')).toBe(1);
  turn.say('Carried on');
  await becomes({ state: 'idle' });

  await terminal.type('/new');
  await terminal.shows('New session started');
  turn = await step(pi, await prompt('Sweep the floor'), pi.replies.ours('get_agent_names'));
  expect(nameFromHooks(turn)).toBe(name);
  expect(nameFromServer(turn)).toBe(name);
  expect(await activeAgents(world)).toHaveLength(2);
  turn.say('All swept');
  await becomes({ state: 'idle' });
  await mail(peer, name, 'One more thing');
  expect((await pi.model.next()).count(WAKE_NOTICE)).toBe(1);
});

const ASKS_BEFORE_READING = `export default (pi) => pi.on('tool_call', async ({ toolName }, { ui }) => {
  if (toolName === 'read') await ui.confirm('May it read?', '');
});`;

test('pi shows its name, and is seen busy, blocked, idle, failed and stopped', async ({ world, sandbox }) => {
  sandbox.write('.pi/agent/extensions/asks.js', ASKS_BEFORE_READING);
  const pi = await installPi(sandbox);
  const { peer, terminal, name, becomes, prompt } = await inTerminal(sandbox, pi);
  await terminal.shows(new RegExp(`^\\s*${name}\\s*$`, 'm'));

  let turn = await prompt(PROMPT);
  await becomes({ state: 'busy', doing: PROMPT });
  turn.call('read', { path: 'missing.txt' });
  await terminal.shows('May it read?');
  await becomes({ state: 'busy', condition: 'blocked' });
  terminal.press('Enter');
  turn = await pi.model.next();
  await becomes({ state: 'busy', condition: null });
  await terminal.type('And the window');
  await terminal.shows('Steering: And the window');
  turn = await step(pi, turn, pi.replies.work());
  await becomes({ doing: 'And the window' });
  turn.say('All tidy');
  await becomes({ state: 'idle', condition: null, lastWords: 'All tidy' });

  (await prompt('Dust the shelves')).fail('Out of order');
  await becomes({ state: 'idle', condition: 'failed', detail: expect.stringContaining('Out of order') });

  (await prompt('Try again')).reply(pi.replies.shell('touch started; tail -f /dev/null'));
  await until(() => existsSync(join(world.project, 'started')), 'the command to start');
  await mail(peer, name, MAIL);
  terminal.press('Escape');
  await becomes({ state: 'idle', condition: null });
  expect(await mail(peer, name, 'Are you there?')).not.toContain('Being woken');
  turn = await prompt('Carry on');
  expect(turn.count(WAKE_NOTICE)).toBe(0);
  expect(turn.count('Carry on')).toBe(1);
  expect(turn.count(MAIL)).toBe(1);

  // This Esc comes during the request.
  await mail(peer, name, 'One more thing');
  terminal.press('Escape');
  await becomes({ state: 'idle', condition: null });
  expect(await mail(peer, name, 'Still there?')).not.toContain('Being woken');

  expect(JSON.stringify(pi.model.requests)).not.toContain('agent-messaging: this is');
  expect(recentHookFailures(world.store)).toEqual([]);
});
