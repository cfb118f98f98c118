import { expect } from 'vitest';
import { recentHookFailures } from '../../src/hooks/failure-log.js';
import { installCodex } from './support/codex.js';
import { test } from './support/sandbox.js';
import {
  activeAgents,
  becomesIdle,
  mail,
  NOTICE,
  nameFromHooks,
  nameFromServer,
  step,
  testHeadlessDelivery,
} from './support/scenarios.js';

testHeadlessDelivery(installCodex);

test('mail waits while Codex polls a command, as its sender is told, and comes when that ends', async ({
  world,
  sandbox,
}) => {
  const peer = await world.agent();
  const codex = await installCodex(sandbox);
  codex.headless('Build it');
  const input = { cmd: 'read answer', tty: true, login: false, yield_time_ms: 250 };
  let turn = await step(codex, await codex.model.next(), { tool: 'exec_command', input });
  const session_id = Number(/session ID (\d+)/.exec(turn.text)[1]);
  const poll = (chars) => step(codex, turn, { tool: 'write_stdin', input: { session_id, chars, yield_time_ms: 1000 } });

  expect(await mail(peer, nameFromHooks(turn), 'The schema has changed')).toContain('a command that it is waiting for');
  turn = await poll('y');
  expect(turn.count('The schema has changed')).toBe(0);
  turn = await poll('\n');
  expect(turn.count('The schema has changed')).toBe(1);
});

/** The first turn of a new interactive session. */
async function prompted(codex, prompt) {
  await (await codex.interactive()).type(prompt);
  return codex.model.next();
}

test('two interactive sessions in one folder are two agents', async ({ world, sandbox }) => {
  const peer = await world.agent();
  const codex = await installCodex(sandbox);
  const turns = [await prompted(codex, 'Build the cart'), await prompted(codex, 'Build the checkout')];
  const names = turns.map(nameFromHooks);
  expect(names[0]).not.toBe(names[1]);

  for (const name of names) await mail(peer, name, `Only for ${name}.`);
  for (const [index, name] of names.entries()) {
    let turn = await step(codex, turns[index], codex.replies.work());
    expect(turn.count(`Only for ${name}.`)).toBe(1);
    turn = await step(codex, turn, codex.replies.ours('get_agent_names'));
    expect(turn.count('Only for ')).toBe(1);
    expect(nameFromServer(turn)).toBe(name);
  }
  expect(await activeAgents(world)).toHaveLength(3);
});

test('an idle session is out of reach, and gets its mail with the next prompt', async ({ world, sandbox }) => {
  const peer = await world.agent();
  const codex = await installCodex(sandbox);
  const terminal = await codex.interactive();
  await terminal.type('Build the cart');
  const turn = await codex.model.next();
  const name = nameFromHooks(turn);
  turn.say('Done');
  await becomesIdle(world, name);

  expect(await mail(peer, name, 'Please review the checkout')).toContain('Idle and out of reach');
  expect(await codex.model.staysQuiet()).toBe(true);
  await terminal.type('Carry on');
  expect((await codex.model.next()).count('Please review the checkout')).toBe(1);
});

test('with --wake-codex an idle session is woken, up to the wake limit', async ({ world, sandbox }) => {
  const peer = await world.agent();
  const codex = await installCodex(sandbox, { flags: ['--wake-codex'], settings: { AGENT_MESSAGING_WAKE_LIMIT: '1' } });
  let turn = await prompted(codex, 'Build the cart');
  const name = nameFromHooks(turn);
  turn.say('Done');
  await becomesIdle(world, name);

  expect(await mail(peer, name, 'Please review the checkout')).toContain(`Being woken: ${name}`);
  turn = await codex.model.next();
  expect(turn.text).toContain(NOTICE);
  expect(turn.count('Please review the checkout')).toBe(1);
  turn.say('Reviewed it');
  await becomesIdle(world, name);

  expect(await mail(peer, name, 'And the cart')).not.toContain('Being woken');
  expect(await codex.model.staysQuiet()).toBe(true);
});

test('a turn that ends without last words is still kept going by mail', async ({ world, sandbox }) => {
  const peer = await world.agent();
  const codex = await installCodex(sandbox);
  codex.headless('Build the cart');
  const turn = await codex.model.next();
  await mail(peer, nameFromHooks(turn), 'The build is broken');
  expect((await step(codex, turn, { text: '' })).text).toContain(NOTICE);
});

test('Esc at a permission prompt leaves it stopped, and no hook fails', async ({ world, sandbox }) => {
  const peer = await world.agent();
  const codex = await installCodex(sandbox, { flags: ['--wake-codex'] });
  const config = sandbox.read('.codex/config.toml');
  sandbox.write('.codex/config.toml', config.replace('"danger-full-access"', '"read-only"'));
  const terminal = await codex.interactive();
  await terminal.type('Build the cart');
  const turn = await codex.model.next();
  const name = nameFromHooks(turn);
  turn.call('exec_command', { cmd: 'echo hi', sandbox_permissions: 'require_escalated', justification: 'To greet' });
  await terminal.shows('Would you like to run');

  await mail(peer, name, 'Please review the checkout');
  terminal.press('Escape');
  await becomesIdle(world, name);
  await mail(peer, name, 'And the cart');
  expect(await codex.model.staysQuiet()).toBe(true);
  // Codex labels the line with the agent's name as a hook's.
  expect(terminal.screen().replace(/Hook\W+agent-messaging: this is/g, '')).not.toMatch(/hook/i);
  expect(recentHookFailures(world.store)).toEqual([]);

  await terminal.type('Carry on');
  expect((await codex.model.next()).count('Please review the checkout')).toBe(1);
});

test('after compaction it is briefed again', async ({ world, sandbox }) => {
  const peer = await world.agent();
  const codex = await installCodex(sandbox, { scripts: true });
  const terminal = await codex.interactive();
  await terminal.type('Build the cart');
  let turn = await step(codex, await codex.model.next(), codex.replies.ours('claim', { resources: ['cart.ts'] }));
  const name = nameFromHooks(turn);
  turn.say('Done');
  await becomesIdle(world, name);

  await terminal.type('/compact');
  (await codex.model.next()).say('A summary');
  await terminal.shows('Context compacted');
  await terminal.type('Carry on');
  turn = await codex.model.next();
  expect(turn.text).toContain('Your claims: cart.ts');
  expect(turn.count(`- ${peer.name}`)).toBe(1);
  expect(turn.count('How to use the room')).toBe(1);
});
