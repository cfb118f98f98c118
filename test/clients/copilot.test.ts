import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { recentHookFailures } from '../../src/hooks/failure-log.js';
import { startSession } from '../support/session.js';
import { worker } from '../support/work.js';
import { PROGRAM, until } from '../support/world.js';
import { installClaude } from './support/claude.js';
import { Copilot } from './support/copilot.js';
import { test } from './support/sandbox.js';
import { activeAgents, mail, NOTICE, nameFromHooks, nameFromServer, step } from './support/scenarios.js';

const PROMPT = 'Tidy the shop';
const MAIL = 'The orders table is now called purchases';
const ALLOW_CHANGES = ['--allow-tool=write', '--allow-tool=shell'];

const activeNames = async (world) => (await activeAgents(world)).map(({ name }) => name).sort();

test('Copilot is briefed, gets mail mid-turn and at a stop, and is the same agent when resumed', async ({
  sandbox,
  world,
}) => {
  const peer = await world.agent();
  const copilot = await Copilot.install(sandbox);
  const { replies } = copilot;
  const run = copilot.headless(PROMPT);
  let turn = await copilot.model.next();
  const name = nameFromHooks(turn);
  expect(turn.text).toContain(`- ${peer.name}`);
  expect(turn.count('How to use the room')).toBe(1);

  expect(await mail(peer, name, MAIL)).toMatch(new RegExp(`^Busy.*: ${name}`, 'm'));
  turn = await step(copilot, turn, replies.work());
  expect(turn.count(MAIL)).toBe(1);

  // Without a terminal, a tool that needed permission would be refused.
  turn = await step(copilot, turn, replies.ours('send_message', { message: 'Starting on the shop' }));
  expect(await world.cli(['tail'])).toContain(`${name}: Starting on the shop`);
  expect(turn.count(MAIL)).toBe(1);

  let subagent = await step(copilot, turn, replies.delegate('Count the files'));
  await mail(peer, name, 'For the parent');
  subagent = await step(copilot, subagent, replies.ours('get_agent_names'));
  expect(nameFromServer(subagent)).toBe(name);
  expect(subagent.count('For the parent')).toBe(0);
  turn = await step(copilot, subagent, { text: 'There are none' });
  expect(turn.count('For the parent')).toBe(1);

  await mail(peer, name, 'The build is broken');
  turn = await step(copilot, turn, { text: 'Done' });
  expect(turn.text).toContain(NOTICE);
  expect(turn.count('The build is broken')).toBe(1);
  expect(await activeNames(world)).toEqual([name, peer.name].sort());
  turn.say('Done now');
  expect((await run.done).code).toBe(0);

  expect(await mail(peer, name, 'While you were out')).toMatch(new RegExp(`^Away.*: ${name}`, 'm'));
  copilot.headless('Carry on', { args: ['--continue'] });
  turn = await copilot.model.next();
  expect(turn.count('While you were out')).toBe(1);
  turn = await step(copilot, turn, replies.ours('get_agent_names'));
  expect(nameFromServer(turn)).toBe(name);
  expect(await activeNames(world)).toEqual([name, peer.name].sort());
});

test('with a project’s portable entries, Copilot can neither edit a claimed file nor reset a peer’s work', async ({
  sandbox,
  world,
}) => {
  const theirs = join(world.project, 'theirs.txt');
  writeFileSync(theirs, 'committed\n');
  world.repository();
  sandbox.link('agent-messaging', PROGRAM);
  const peer = await worker({ world, startSession: (client, options) => startSession(world, client, options) });
  await peer.edit('theirs.txt', 'unfinished\n');
  await (await world.agent()).call('claim', { resources: ['cart.ts'], reason: 'Rewriting the cart' });
  const copilot = await Copilot.install(sandbox, ['--local', '--portable']);
  const { replies } = copilot;
  copilot.headless(PROMPT, { args: ALLOW_CHANGES, env: { COPILOT_MODEL: 'gpt-5.4' } });
  let turn = await copilot.model.next();

  turn = await step(copilot, turn, replies.patch('cart.ts'));
  expect(turn.body.messages.at(-1).content).toContain('Rewriting the cart');
  expect(existsSync(join(world.project, 'cart.ts'))).toBe(false);

  turn = await step(copilot, turn, replies.shell('git reset --hard'));
  expect(turn.body.messages.at(-1).content).toContain('theirs.txt');
  expect(readFileSync(theirs, 'utf8')).toBe('unfinished\n');

  turn = await step(copilot, turn, replies.patch('mine.txt'));
  expect(readFileSync(join(world.project, 'mine.txt'), 'utf8')).toBe('new\n');
  turn = await step(copilot, turn, replies.ours('get_agent_names'));
  expect(nameFromServer(turn)).toBe(nameFromHooks(turn));
});

test('the room sees Copilot’s states, and its name stays after /clear but not after /new', async ({
  sandbox,
  world,
}) => {
  const peer = await world.agent();
  await peer.call('claim', { resources: ['cart.ts'], reason: 'Rewriting the cart' });
  const copilot = await Copilot.install(sandbox);
  const { model, replies } = copilot;
  const terminal = await copilot.interactive();
  const prompt = async (words) => {
    await terminal.type(words);
    return model.next();
  };
  let turn = await prompt(PROMPT);
  const name = nameFromHooks(turn);
  const agent = async () => (await activeAgents(world)).find((one) => one.name === name);
  const becomes = (wanted) => expect.poll(agent, { timeout: 45_000, interval: 300 }).toMatchObject(wanted);
  await becomes({ state: 'busy', doing: PROMPT });

  // The denial comes before any permission prompt.
  turn = await step(copilot, turn, replies.edit('cart.ts', 'mine'));
  expect(turn.body.messages.at(-1).content).toContain('Rewriting the cart');
  expect(existsSync(join(world.project, 'cart.ts'))).toBe(false);

  turn.reply(replies.shell('touch tidied'));
  await terminal.shows('1. Yes');
  await becomes({ state: 'busy', condition: 'blocked', detail: expect.stringContaining('touch tidied') });
  terminal.press('Enter');
  turn = await model.next();
  await becomes({ state: 'busy', condition: null });
  turn.say('All tidy');
  await becomes({ state: 'idle', lastWords: 'All tidy' });
  await terminal.shows(`agent-messaging: this is ${name}`);

  turn = await prompt('Dust the shelves');
  expect(turn.text).not.toContain('agent-messaging: this is');
  turn.fail('The model is broken');
  await becomes({ state: 'idle', condition: 'failed', detail: expect.stringContaining('The model is broken') });

  await terminal.type('/clear');
  await until(() => !terminal.screen().includes('Dust the shelves'), 'the screen to clear');
  await until(async () => !(await agent()), 'the cleared session to end');
  await mail(peer, name, MAIL);
  turn = await prompt('Open the door');
  expect(turn.count(PROMPT)).toBe(0);
  expect(turn.count(MAIL)).toBe(1);
  turn = await step(copilot, turn, replies.ours('get_agent_names'));
  expect(nameFromServer(turn)).toBe(name);
  expect(await activeNames(world)).toEqual([name, peer.name].sort());
  turn.say('It is open');
  await becomes({ state: 'idle' });

  await terminal.type('/new');
  await until(() => !terminal.screen().includes('It is open'), 'the new session');
  turn = await step(copilot, await prompt('Count the cash'), replies.ours('get_agent_names'));
  expect(nameFromServer(turn)).toBe(nameFromHooks(turn));
  expect(await activeNames(world)).toEqual([name, nameFromHooks(turn), peer.name].sort());
});

test('Claude Code’s hooks in a project are silent when Copilot runs them', async ({ sandbox, world }) => {
  const peer = await world.agent();
  const copilot = await Copilot.install(sandbox);
  await sandbox.setup(['claude', '--local']);
  // Copilot skips a file that has hooks of type `mcp_tool`, so only the commands are kept. Each also leaves a mark.
  const file = join(world.project, '.claude', 'settings.json');
  const commands = Object.entries(JSON.parse(readFileSync(file, 'utf8')).hooks)
    .map(([event, [{ hooks }]]) => [event, hooks[0].command])
    .filter(([, command]) => command)
    .map(([event, command]) => [event, [{ hooks: [{ type: 'command', command: `${command}; touch ${event}` }] }]]);
  writeFileSync(file, JSON.stringify({ hooks: Object.fromEntries(commands) }));

  copilot.headless(PROMPT);
  const turn = await copilot.model.next();
  expect(existsSync(join(world.project, 'SessionStart')), 'Claude Code’s start hook has run').toBe(true);
  expect(await activeNames(world)).toEqual([nameFromHooks(turn), peer.name].sort());
  expect(turn.count('[agent-messaging] You are')).toBe(1);
  expect(recentHookFailures(world.store)).toEqual([]);
});

test('a Claude Code that has the variables of Copilot’s shell still joins', async ({ sandbox, world }) => {
  const peer = await world.agent();
  Object.assign(sandbox.env, { COPILOT_CLI: '1', COPILOT_AGENT_SESSION_ID: 'outer', TERM_PROGRAM: 'vscode' });
  const claude = await installClaude(sandbox);
  claude.headless(PROMPT);
  const name = nameFromHooks(await claude.model.next());
  expect(await activeNames(world)).toEqual([name, peer.name].sort());
});
