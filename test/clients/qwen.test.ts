import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { recentHookFailures } from '../../src/hooks/failure-log.js';
import { startSession } from '../support/session.js';
import { worker } from '../support/work.js';
import { PROGRAM, until } from '../support/world.js';
import { installQwen } from './support/qwen.js';
import { test } from './support/sandbox.js';
import { activeAgents, mail, NOTICE, nameFromHooks, nameFromServer, step } from './support/scenarios.js';

const PROMPT = 'Tidy the shop';

test('Qwen gets mail mid-turn and at a stop, and resumed it is the same agent and cannot harm a peer’s work', async ({
  sandbox,
  world,
}) => {
  const file = (path) => join(world.project, path);
  writeFileSync(file('theirs.txt'), 'committed\n');
  world.repository();
  const peer = await world.agent();
  const qwen = await installQwen(sandbox);
  const { ours, work, edit, shell, delegate } = qwen.replies;
  const run = qwen.headless(PROMPT);
  let turn = await qwen.model.next();
  const name = nameFromHooks(turn);
  expect(turn.text).toContain(`- ${peer.name}`);
  expect(turn.body.tools.map((tool) => tool.function.name)).toContain(ours('send_message').tool);

  expect(await mail(peer, name, 'The schema has changed')).toMatch(new RegExp(`Busy.*: ${name}`));
  turn = await step(qwen, turn, work());
  expect(turn.count('The schema has changed')).toBe(1);
  turn = await step(qwen, turn, ours('send_message', { message: 'Starting on the shop' }));
  expect(await world.cli(['tail'])).toContain(`${name}: Starting on the shop`);

  await mail(peer, name, 'The build is broken');
  turn = await step(qwen, turn, { text: 'Done' });
  expect(turn.count(NOTICE)).toBe(1);
  expect(turn.count('The build is broken')).toBe(1);
  expect(turn.count('The schema has changed')).toBe(1);
  turn.say('Done now');
  expect((await run.done).code).toBe(0);
  await until(async () => (await activeAgents(world)).length === 1, 'the agent to leave');

  await mail(peer, name, 'While you were out');
  qwen.headless('Carry on', ['--continue', '--approval-mode', 'yolo']);
  turn = await qwen.model.next();
  expect(turn.count('While you were out')).toBe(1);
  expect(JSON.stringify(turn.body.messages[0]), 'the system prompt').not.toContain('While you were out');
  turn = await step(qwen, turn, ours('get_agent_names'));
  expect(nameFromServer(turn)).toBe(name);

  await peer.call('claim', { resources: ['claimed.txt'] });
  turn = await step(qwen, turn, edit('claimed.txt', 'Mine\n'));
  expect(JSON.stringify(turn.body.messages.findLast(({ role }) => role === 'tool'))).toContain(peer.name);
  expect(() => readFileSync(file('claimed.txt'))).toThrow('ENOENT');

  const editor = await worker({ world, startSession: (client, options) => startSession(world, client, options) });
  await editor.edit('theirs.txt', 'by the peer\n');
  turn = await step(qwen, turn, shell('git reset --hard'));
  expect(turn.text).toContain("It would discard or hide another agent's uncommitted work:");
  expect(readFileSync(file('theirs.txt'), 'utf8')).toBe('by the peer\n');

  turn = await step(qwen, turn, delegate('Count the files'));
  expect(turn.count(PROMPT), 'the parent’s prompt in a subagent’s request').toBe(0);
  await mail(peer, name, 'For the parent');
  turn = await step(qwen, turn, ours('wait_for_messages', { timeout_seconds: 0 }));
  turn = await step(qwen, turn, { text: 'There is one' });
  expect(turn.count(PROMPT)).toBe(1);
  expect(turn.count('For the parent')).toBe(1);
});

test('with a project’s portable entries Qwen is woken, also after /clear, and is seen blocked, stopped and failed', async ({
  sandbox,
  world,
}) => {
  sandbox.link('agent-messaging', PROGRAM);
  const peer = await world.agent();
  const qwen = await installQwen(sandbox, ['--local', '--portable']);
  const { ours, shell } = qwen.replies;
  const terminal = await qwen.interactive(['--approval-mode', 'default'], 'Approve');
  terminal.press('Enter');
  await terminal.shows('Type your message');
  const agent = async () => (await activeAgents(world)).find(({ client }) => client === 'qwen-code');
  const becomes = (wanted) => expect.poll(agent, { timeout: 45_000, interval: 300 }).toMatchObject(wanted);
  const prompt = async (words) => {
    await terminal.type(words);
    return qwen.model.next();
  };

  let turn = await prompt(PROMPT);
  const name = nameFromHooks(turn);
  await becomes({ name, state: 'busy', doing: PROMPT });
  turn.say('All tidy');
  await terminal.shows(`agent-messaging: this is ${name}`);
  await becomes({ state: 'idle', condition: null, lastWords: 'All tidy' });

  await terminal.type('/clear');
  await becomes({ state: 'idle', doing: null });
  expect(await mail(peer, name, 'Please review the cart')).toMatch(new RegExp(`Being woken.*: ${name}`));
  turn = await qwen.model.next();
  expect(turn.count(PROMPT)).toBe(0);
  expect(turn.count(NOTICE)).toBe(1);
  expect(turn.count('Please review the cart'), 'a peer’s text in the wake').toBe(0);
  turn = await step(qwen, turn, ours('get_agent_names'));
  expect(nameFromServer(turn)).toBe(name);
  expect(nameFromHooks(turn), 'the name in the new briefing').toBe(name);
  expect(turn.count('Please review the cart')).toBe(1);

  turn.reply(shell('touch new.txt'));
  await terminal.shows('Allow execution');
  await becomes({ state: 'busy', condition: 'blocked', detail: expect.stringContaining('touch new.txt') });
  terminal.press('Escape');
  await becomes({ state: 'idle', condition: null });
  expect(await mail(peer, name, 'Are you there?')).not.toContain('Being woken');

  (await prompt('Sweep the floor')).fail('Out of order');
  await becomes({ state: 'idle', condition: 'failed', detail: expect.stringContaining('Out of order') });

  await prompt('Try again');
  await becomes({ state: 'busy', condition: null, doing: 'Try again' });
  terminal.press('Escape');
  await becomes({ state: 'idle', condition: null });
  expect(JSON.stringify(qwen.model.requests)).not.toContain('agent-messaging: this is');
  expect(recentHookFailures(world.store)).toEqual([]);
});
