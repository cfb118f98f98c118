import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { WAKE_NOTICE } from '../../src/clients/client.js';
import { until } from '../support/world.js';
import { OpenCode } from './support/opencode.js';
import { test } from './support/sandbox.js';
import { becomesIdle } from './support/scenarios.js';

const PROMPT = 'Tidy the shop';
const MAIL = 'The orders table is now called purchases';

/** OpenCode in its first request to the model, with the name that its briefing gave it, and a peer. */
async function working(sandbox, { interactive = false, setup } = {}) {
  const opencode = await OpenCode.install(sandbox, setup);
  const peer = await sandbox.world.agent();
  const run = interactive ? await opencode.interactive() : opencode.headless(PROMPT);
  if (interactive) await run.type(PROMPT);
  const turn = await opencode.model.next();
  const name = /\[agent-messaging\] You are (\S+)/.exec(turn.text)?.[1];
  expect(name, 'the name in the briefing').toBeDefined();
  const after = (previous, reply) => {
    previous.reply(reply);
    return opencode.model.next();
  };
  const send = () => peer.call('send_message', { message: MAIL, to: [name] });
  return { opencode, run, turn, after, name, peer, send };
}

test('mail sent mid-turn is in OpenCode’s next request, once, although the model never asked', async ({ sandbox }) => {
  const { opencode, run, turn, after, name, send } = await working(sandbox);
  expect(await send()).toMatch(new RegExp(`^Busy.*: ${name}`, 'm'));

  const second = await after(turn, opencode.edit('notes.txt', 'Tidy'));
  expect(second.count(MAIL)).toBe(1);
  expect(readFileSync(join(sandbox.world.project, 'notes.txt'), 'utf8')).toBe('Tidy');

  const third = await after(second, opencode.work());
  const last = await after(third, opencode.tool('wait_for_messages', { timeout_seconds: 0 }));
  expect(last.count(MAIL)).toBe(1);
  last.say('Done');
  expect((await run.done).code).toBe(0);
});

test('mail follows a tool that throws, and stays in the later requests', async ({ sandbox }) => {
  const { opencode, turn, after, send } = await working(sandbox);
  await send();
  const second = await after(turn, opencode.read('missing.txt'));
  expect(second.text).toContain('File not found');
  expect(second.count(MAIL)).toBe(1);
  expect((await after(second, opencode.work())).count(MAIL)).toBe(1);
});

test.for(['user', 'project'])(
  'OpenCode’s plugin and its server are one agent, set up for the %s',
  async (scope, { sandbox, world }) => {
    const { opencode, turn, after, name, peer, send } = await working(sandbox, {
      setup: scope === 'project' ? ['--local'] : [],
    });
    await send();
    const second = await after(turn, opencode.tool('send_message', { message: 'Starting on the shop' }));

    expect(second.count(MAIL)).toBe(1);
    expect(await world.cli(['tail'])).toContain(`${name}: Starting on the shop`);
    const names = (await world.cli(['who', '--json'])).match(/(?<="name": ?")[^"]+/g);
    expect(names.sort()).toEqual([name, peer.name].sort());
  },
);

test('an idle OpenCode is woken by mail', async ({ sandbox, world }) => {
  const { opencode, run, turn, name, send } = await working(sandbox, { interactive: true });
  turn.say('All tidy');
  await until(async () => /"state": ?"idle"/.test(await world.cli(['who', '--json'])), 'OpenCode to be idle');
  expect(await send()).toContain(`Being woken: ${name}`);

  const woken = await opencode.model.next();
  expect(woken.count(WAKE_NOTICE)).toBe(1);
  expect(woken.count(MAIL)).toBe(1);
  woken.say('Noted the new name');
  await run.shows('Noted the new name');
  expect(await opencode.model.staysQuiet()).toBe(true);
});

test('mail that comes as an interactive OpenCode stops starts another turn', async ({ sandbox }) => {
  const { turn, after, send } = await working(sandbox, { interactive: true });
  await send();

  const second = await after(turn, { text: 'All tidy' });
  expect(second.count(WAKE_NOTICE)).toBe(1);
  expect(second.count(MAIL)).toBe(1);
});

test('an OpenCode subagent acts as its parent, and is not handed its mail', async ({ sandbox, world }) => {
  const { opencode, turn, after, name, send } = await working(sandbox);
  const subagent = await after(turn, opencode.delegate('Count the files'));
  expect(subagent.count(PROMPT)).toBe(0);
  await send();

  const afterTool = await after(subagent, opencode.work());
  const afterSend = await after(afterTool, opencode.tool('send_message', { message: 'Counting' }));
  expect(afterSend.count(MAIL)).toBe(0);
  expect(await world.cli(['tail'])).toContain(`${name}: Counting`);

  const parent = await after(afterSend, { text: 'There are none' });
  expect(parent.count(PROMPT)).toBe(1);
  expect(parent.count(MAIL)).toBe(1);
});

test('`opencode run` exits with mail unread, and the resumed session gets it', async ({ sandbox }) => {
  const { opencode, run, turn, after, name, send } = await working(sandbox);
  await send();
  turn.say('Done');
  expect((await run.done).code).toBe(0);
  expect(await opencode.model.staysQuiet(1000)).toBe(true);

  opencode.headless('Go on', { args: ['--continue'] });
  const resumed = await opencode.model.next();
  expect(resumed.count(MAIL)).toBe(1);
  expect((await after(resumed, opencode.tool('get_agent_names'))).text).toContain(`You are: ${name}`);
});

test('OpenCode keeps its name after /new, and only the new session is woken', async ({ sandbox, world }) => {
  const { opencode, run, turn, after, name, send } = await working(sandbox, { interactive: true });
  const idle = () =>
    until(async () => /"state": ?"idle"/.test(await world.cli(['who', '--json'])), 'OpenCode to be idle');
  turn.say('All tidy');
  await idle();
  await run.type('/new');
  await run.shows('Ask anything');
  await run.type('Sweep the floor');
  const fresh = await after(await opencode.model.next(), opencode.tool('get_agent_names'));
  expect(fresh.text).toContain(`You are: ${name}`);
  fresh.say('All swept');
  await idle();

  await send();
  const woken = await opencode.model.next();
  expect(woken.count(PROMPT)).toBe(0);
  expect(woken.count(MAIL)).toBe(1);
  expect(await opencode.model.staysQuiet()).toBe(true);
});

test.for(['a request', 'a command'])(
  'Esc during %s, with mail unread, leaves it stopped',
  async (during, { sandbox, world }) => {
    const { opencode, run, turn, name, peer, send } = await working(sandbox, { interactive: true });
    if (during === 'a command') {
      turn.call('bash', { command: 'touch started; sleep 60', description: 'Wait' });
      await until(() => existsSync(join(world.project, 'started')), 'the command to start');
    }
    await send();
    run.press('Escape');
    await run.shows('again to interrupt');
    run.press('Escape');
    await becomesIdle(world, name);
    expect(await opencode.model.staysQuiet()).toBe(true);

    expect(await peer.call('send_message', { message: 'And more', to: [name] })).not.toContain('Being woken');
    expect(await opencode.model.staysQuiet()).toBe(true);
    await run.type('Carry on');
    expect((await opencode.model.next()).count(MAIL)).toBe(1);
  },
);

test('after compaction OpenCode is briefed again', async ({ sandbox, world }) => {
  const { opencode, run, turn, after, name } = await working(sandbox, { interactive: true });
  (await after(turn, opencode.tool('claim', { resources: ['cart.ts'] }))).say('All tidy');
  await becomesIdle(world, name);
  await run.type('/compact');
  await run.shows(/Compaction.*A title/s);
  await run.type('Carry on');
  await opencode.model.next((next) => next.count('Your claims: cart.ts') === 1);
});
