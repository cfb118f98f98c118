import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { recentHookFailures } from '../../src/hooks/failure-log.js';
import { TOOLS } from '../../src/mcp/tools/index.js';
import { startSession } from '../support/session.js';
import { PROGRAM, until } from '../support/world.js';
import { installClaude } from './support/claude.js';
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

testHeadlessDelivery(installClaude);

/** An interactive session that has had no prompt yet, and a peer. */
async function idleClaude(sandbox, { flags, ...options } = {}) {
  const { world } = sandbox;
  const peer = await world.agent();
  const claude = await installClaude(sandbox, options);
  const terminal = await claude.interactive(flags);
  const { name } = await until(async () => (await activeAgents(world)).find(({ name }) => name !== peer.name));
  await becomesIdle(world, name);
  return { peer, claude, terminal, name };
}

test('Claude Code asks Codex and gets the answer', async ({ world, sandbox }) => {
  const [claude, codex] = [await installClaude(sandbox), await installCodex(sandbox)];
  codex.headless('Build the server');
  let answering = await codex.model.next();
  claude.headless('Build the page');
  const asking = await claude.model.next();

  const [{ name }] = (await activeAgents(world)).filter(({ client }) => client === 'codex');
  asking.reply(claude.replies.ours('send_message', { message: 'Which port?', to: [name], wait_seconds: 60 }));
  const { id } = await until(async () => (await world.history()).find((line) => line.content === 'Which port?'));
  answering = await step(codex, answering, codex.replies.work());
  expect(answering.count('Which port?')).toBe(1);
  answering.reply(codex.replies.ours('send_message', { message: 'It is port 8123', reply_to: Number(id) }));

  expect((await claude.model.next()).count('It is port 8123')).toBe(1);
});

test('an idle session is woken, and is the same agent after /clear', async ({ world, sandbox }) => {
  const { peer, claude, terminal, name } = await idleClaude(sandbox);

  expect(await mail(peer, name, 'Please review the cart')).toContain(`Being woken: ${name}`);
  let turn = await claude.model.next();
  expect(turn.text).toContain(NOTICE);
  expect(turn.count('Please review the cart')).toBe(1);
  turn.say('Reviewed it');
  await terminal.shows('Reviewed it');
  await becomesIdle(world, name);

  await terminal.type('/clear');
  await until(() => !terminal.screen().includes('Reviewed it'), 'the screen to clear');
  expect(await claude.model.staysQuiet()).toBe(true);
  expect(await mail(peer, name, 'Now the checkout')).toContain(`Being woken: ${name}`);
  turn = await step(claude, await claude.model.next(), claude.replies.ours('get_agent_names'));
  expect(turn.count('Please review the cart')).toBe(0);
  expect(turn.count('Now the checkout')).toBe(1);
  expect([nameFromHooks(turn), nameFromServer(turn)]).toEqual([name, name]);
  expect(await activeAgents(world)).toHaveLength(2);
});

test('a wake does not count as the person typing, so the wake limit holds', async ({ world, sandbox }) => {
  const settings = { AGENT_MESSAGING_WAKE_LIMIT: '2' };
  const { peer, claude, terminal, name } = await idleClaude(sandbox, { settings });
  const finish = async (turn, words) => {
    turn.say(words);
    await terminal.shows(words);
    await becomesIdle(world, name);
  };

  for (const round of [1, 2]) {
    await mail(peer, name, `Ping ${round}`);
    await finish(await claude.model.next(), `Pong ${round}`);
  }
  expect(await mail(peer, name, 'Ping 3')).not.toContain('Being woken');
  expect(await claude.model.staysQuiet()).toBe(true);

  await terminal.type('Carry on');
  const turn = await claude.model.next();
  expect(turn.count('Ping 3')).toBe(1);
  await finish(turn, 'Pong 3');
  await mail(peer, name, 'Ping 4');
  expect((await claude.model.next()).count('Ping 4')).toBe(1);
});

test("a subagent acts as its parent, and is not handed the parent's mail", async ({ world, sandbox }) => {
  const peer = await world.agent();
  const claude = await installClaude(sandbox);
  claude.headless('Start the work');
  const parent = await claude.model.next();
  const name = nameFromHooks(parent);
  parent.reply(claude.replies.delegate('Count the files'));
  const isSubagent = (turn) => !turn.text.includes('Start the work');
  let subagent = await claude.model.next(isSubagent);

  await mail(peer, name, 'For the parent only');
  for (const reply of [claude.replies.work(), claude.replies.ours('get_agent_names')]) {
    subagent.reply(reply);
    subagent = await claude.model.next(isSubagent);
  }
  expect(nameFromServer(subagent)).toBe(name);
  expect(subagent.count('For the parent only')).toBe(0);

  const turn = await step(claude, subagent, { text: 'There are none' });
  expect(isSubagent(turn)).toBe(false);
  expect(turn.count('For the parent only')).toBe(1);
});

test('our tools are in its first request, with no search for them', async ({ sandbox }) => {
  const claude = await installClaude(sandbox);
  claude.headless('Start the work');
  const loaded = (await claude.model.next()).body.tools.filter((tool) => !tool.defer_loading).map(({ name }) => name);
  for (const { name } of TOOLS) expect(loaded).toContain(`mcp__agent-messaging__${name}`);
});

test('a Write of 11 MB is checked, and the server lives on', async ({ world, sandbox }) => {
  const peer = await world.agent();
  await peer.call('claim', { resources: ['dump.sql'] });
  const claude = await installClaude(sandbox);
  claude.headless('Start the work');
  const turn = await step(claude, await claude.model.next(), claude.replies.edit('dump.sql', 'a\n'.repeat(5_500_000)));
  expect(turn.count(`${peer.name} has claimed dump.sql`)).toBe(1);
  expect(recentHookFailures(world.store)).toEqual([]);
});

test('a permission prompt is left to the person, and an API error leaves it idle', async ({ world, sandbox }) => {
  const { claude, terminal, name } = await idleClaude(sandbox);
  await terminal.type('Start the work');
  (await claude.model.next()).call('Bash', { command: 'node -e 0' });
  await terminal.shows('Do you want to proceed?');
  // The prompt ignores keys for a moment after it opens.
  expect(await claude.model.staysQuiet(1500)).toBe(true);
  terminal.press('Enter');

  // It tries again with fewer features before it gives up.
  (await claude.model.next()).fail('Out of order');
  await until(() => {
    claude.model.pending.shift()?.fail('Out of order');
    return terminal.screen().includes('Out of order');
  }, 'the error');
  await becomesIdle(world, name);
  expect(recentHookFailures(world.store)).toEqual([]);
});

test('after compaction it is briefed again, with the pins', async ({ world, sandbox }) => {
  const { peer, claude, terminal, name } = await idleClaude(sandbox);
  await terminal.type('Build the cart');
  const claimed = await step(
    claude,
    await claude.model.next(),
    claude.replies.ours('claim', { resources: ['cart.ts'] }),
  );
  claimed.say('Claimed it');
  await terminal.shows('Claimed it');
  await becomesIdle(world, name);

  await peer.call('pin', { text: 'Money is stored in cents' });
  await terminal.type('Round the total');
  (await claude.model.next()).say('Rounded it');
  await terminal.shows('Rounded it');
  await becomesIdle(world, name);

  await terminal.type('/compact');
  (await claude.model.next()).say('<summary>The cart is being built.</summary>');
  await terminal.shows(/compacted/i);
  await terminal.type('Carry on');
  const turn = await claude.model.next();
  expect(turn.text).toContain('Your claims: cart.ts');
  expect(turn.text).toContain(`Pinned decisions:\nP1 by ${peer.name}: Money is stored in cents`);
  expect(turn.count(`- ${peer.name}`)).toBe(1);
});

test('with our server turned off it is woken with its mail, and senders are told no more than is true', async ({
  world,
  sandbox,
}) => {
  const { peer, claude, terminal, name } = await idleClaude(sandbox, { flags: ['--strict-mcp-config'] });
  expect(await mail(peer, name, 'Please review the cart')).toContain(`Being woken: ${name}`);
  let turn = await claude.model.next();
  expect(turn.count('Please review the cart')).toBe(1);

  expect(await mail(peer, name, 'Now the checkout')).toContain('Busy with this server turned off');
  turn = await step(claude, turn, { text: 'Reviewed it' });
  expect(turn.count('Now the checkout')).toBe(1);
  turn.say('Reviewed both');
  await terminal.shows('Reviewed both');
  await becomesIdle(world, name);
});

test('a one-shot session between an exit and a resume does not use up the mail', async ({ world, sandbox }) => {
  const SESSION = '5d0c4f0e-8f0a-4c57-9f5e-0b1d2c3e4f5a';
  const peer = await world.agent();
  const claude = await installClaude(sandbox);
  async function runOnce(prompt, flags) {
    const run = claude.headless(prompt, flags);
    const turn = await claude.model.next();
    turn.say('Done');
    await run.done;
    await until(async () => (await activeAgents(world)).length === 1, 'the agent to leave');
    return turn;
  }
  const name = nameFromHooks(await runOnce('Build the cart', ['--session-id', SESSION]));
  await mail(peer, name, 'While you were out');
  await runOnce('Write a commit message');

  const resumed = await runOnce('Carry on', ['--resume', SESSION]);
  expect(resumed.count('While you were out')).toBe(1);
  expect(nameFromHooks(resumed)).toBe(name);
});

test('its branch, claims and overlaps follow it into a worktree', async ({ world, sandbox }) => {
  const write = (file, text) => writeFileSync(join(world.project, file), text);
  for (const file of ['prices.txt', 'stock.txt']) write(file, 'Tea: 3\n');
  world.repository();
  const peer = await world.agent();
  const claude = await installClaude(sandbox);
  claude.headless('Move to cents');
  let turn = await claude.model.next();
  const name = nameFromHooks(turn);

  turn = await step(claude, turn, { tool: 'EnterWorktree', input: { name: 'cents' } });
  const inWorktree = (file) => join('.claude', 'worktrees', 'cents', file);
  expect((await activeAgents(world)).find((agent) => agent.name === name).branch).toBe('worktree-cents');

  // Its claim denies an edit in its worktree, and only warns of one on main.
  turn = await step(claude, turn, claude.replies.ours('claim', { resources: ['prices.txt'] }));
  async function editBy(cwd) {
    const session = await startSession(world, 'opencode', { cwd });
    const input = { filePath: join(cwd, 'prices.txt') };
    const { json } = await session.hook('PreToolUse', { tool_name: 'edit', tool_input: input });
    await session.hook('SessionEnd');
    return json;
  }
  expect(await editBy(world.project)).toEqual({ context: expect.stringContaining('That is in another worktree') });
  expect((await editBy(join(world.project, inWorktree('.')))).denial).toContain(`${name} has claimed prices.txt`);

  await peer.call('claim', { resources: ['stock.txt'] });
  write('stock.txt', 'Tea: 2\n');
  turn = await step(claude, turn, claude.replies.read(inWorktree('stock.txt')));
  await step(claude, turn, claude.replies.edit(inWorktree('stock.txt'), 'Tea: 300\n'));
  expect(readFileSync(join(world.project, inWorktree('stock.txt')), 'utf8')).toBe('Tea: 300\n');
  const overlap = `${peer.name} and ${name} (would conflict in a merge): stock.txt`;
  await until(async () => (await peer.call('get_agent_names')).includes(overlap), 'the overlap', 60_000);
});

test('portable files are quiet without the package, and work with it', async ({ world, sandbox }) => {
  const peer = await world.agent();
  await peer.call('claim', { resources: ['notes.txt'] });
  const claude = await installClaude(sandbox, { setup: ['--local', '--portable'] });
  async function tryToEdit() {
    const run = claude.headless('Write the notes', [
      '--verbose',
      '--output-format',
      'stream-json',
      '--include-hook-events',
    ]);
    const turn = await step(claude, await claude.model.next(), claude.replies.edit('notes.txt', 'Noted'));
    turn.say('Done');
    return { request: turn.text, output: (await run.done).stdout };
  }
  const without = await tryToEdit();
  expect(without.output).toMatch(/"name":"agent-messaging","status":"connected"/);
  expect(new Set(without.output.match(/"outcome":"\w+"/g))).toEqual(new Set(['"outcome":"success"']));
  expect(without.request).not.toContain('[agent-messaging]');

  rmSync(join(world.project, 'notes.txt'));
  sandbox.link('agent-messaging', PROGRAM);
  expect((await tryToEdit()).request).toContain('Edit denied');
  expect(JSON.parse(await world.cli(['who', '--json']))).toHaveLength(2);
});
