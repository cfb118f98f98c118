import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { WAKE_NOTICE } from '../../src/clients/client.js';
import { until } from '../support/world.js';
import { Gemini } from './support/gemini.js';
import { test } from './support/sandbox.js';
import { becomesIdle } from './support/scenarios.js';

const PROMPT = 'Tidy the shop';
const MAIL = 'The orders table is now called purchases';

/** Gemini in its first request to the model, with the name that its briefing gave it, and a peer. */
async function working(sandbox, { interactive = false, setup } = {}) {
  const gemini = await Gemini.install(sandbox, setup);
  const peer = await sandbox.world.agent();
  const run = interactive ? await gemini.interactive() : gemini.headless(PROMPT);
  if (interactive) await run.type(PROMPT);
  const turn = await gemini.model.next();
  const name = /\[agent-messaging\] You are (\S+)/.exec(turn.text)?.[1];
  expect(name, 'the name in the briefing').toBeDefined();
  const after = (previous, reply) => {
    previous.reply(reply);
    return gemini.model.next();
  };
  return { gemini, run, turn, after, name, peer, send: () => peer.call('send_message', { message: MAIL, to: [name] }) };
}

test('mail sent mid-turn is in Gemini’s next request, once, although the model never asked', async ({ sandbox }) => {
  const { gemini, run, turn, after, name, send } = await working(sandbox);
  expect(await send()).toMatch(new RegExp(`^Busy.*: ${name}`, 'm'));

  const second = await after(turn, gemini.edit('notes.txt', 'Tidy'));
  expect(second.count(MAIL)).toBe(1);
  expect(readFileSync(join(sandbox.world.project, 'notes.txt'), 'utf8')).toBe('Tidy');

  const third = await after(second, gemini.work());
  const last = await after(third, gemini.tool('wait_for_messages', { timeout_seconds: 0 }));
  expect(last.count(MAIL)).toBe(1);
  last.say('Done');
  expect((await run.done).code).toBe(0);
});

test.for(['user', 'project'])(
  'Gemini’s hooks and its server are one agent, set up for the %s',
  async (scope, { sandbox, world }) => {
    const { gemini, turn, after, name, peer, send } = await working(sandbox, {
      setup: scope === 'project' ? ['--local'] : [],
    });
    await send();
    const second = await after(turn, gemini.tool('send_message', { message: 'Starting on the shop' }));

    expect(second.count(MAIL)).toBe(1);
    expect(await world.cli(['tail'])).toContain(`${name}: Starting on the shop`);
    const names = (await world.cli(['who', '--json'])).match(/(?<="name": ?")[^"]+/g);
    expect(names.sort()).toEqual([name, peer.name].sort());
  },
);

test('mail keeps Gemini from stopping', async ({ sandbox }) => {
  const { run, turn, after, send } = await working(sandbox);
  await send();

  const second = await after(turn, { text: 'Done' });
  expect(second.count(WAKE_NOTICE)).toBe(1);
  expect(second.count(MAIL)).toBe(1);
  second.say('Noted');
  expect((await run.done).code).toBe(0);
});

test('mail given to a Gemini subagent is repeated to its parent', async ({ sandbox }) => {
  const { gemini, turn, after, send } = await working(sandbox);
  const subagent = await after(turn, gemini.delegate('Count the files'));
  expect(subagent.count(PROMPT)).toBe(0);
  await send();

  // Hooks hold mail back while a subagent runs, but the server cannot tell who calls it.
  const afterWork = await after(subagent, gemini.work());
  expect(afterWork.count(MAIL)).toBe(0);
  const afterOurTool = await after(afterWork, gemini.tool('wait_for_messages', { timeout_seconds: 0 }));
  expect(afterOurTool.count(MAIL)).toBe(1);

  const parent = await after(afterOurTool, gemini.report('There are none'));
  expect(parent.count(PROMPT)).toBe(1);
  expect(parent.count(MAIL)).toBe(1);
  expect((await after(parent, gemini.work())).count(MAIL)).toBe(1);
});

test('an idle Gemini is out of reach, and gets its mail with the next prompt, even after /clear', async ({
  sandbox,
  world,
}) => {
  const { gemini, run, turn, after, name, send } = await working(sandbox, { interactive: true });
  turn.say('All tidy');
  await run.shows('All tidy');
  await until(async () => /"state": ?"idle"/.test(await world.cli(['who', '--json'])), 'Gemini to be idle');
  expect(await send()).toMatch(new RegExp(`^Idle and out of reach.*: ${name}`, 'm'));

  await run.type('/clear');
  await until(() => !run.screen().includes('All tidy'), 'the screen to clear');
  await run.type('Sweep the floor');
  const cleared = await gemini.model.next();
  expect(cleared.count(PROMPT)).toBe(0);
  expect(cleared.count(MAIL)).toBe(1);
  expect((await after(cleared, gemini.tool('get_agent_names'))).text).toContain(`You are: ${name}`);
});

test('a resumed Gemini has its name, and the mail that came while it was away', async ({ sandbox }) => {
  const { gemini, run, turn, after, name, send } = await working(sandbox);
  turn.say('Done');
  await run.done;
  expect(await send()).toMatch(new RegExp(`^Away.*: ${name}`, 'm'));

  gemini.headless('Go on', { args: ['--resume', 'latest'] });
  const resumed = await gemini.model.next();
  expect(resumed.count(MAIL)).toBe(1);
  expect((await after(resumed, gemini.tool('get_agent_names'))).text).toContain(`You are: ${name}`);
});

test('after /compress Gemini is briefed again', async ({ sandbox, world }) => {
  const { gemini, run, turn, after, name } = await working(sandbox, { interactive: true });
  (await after(turn, gemini.tool('claim', { resources: ['cart.ts'] }))).say('All tidy');
  await becomesIdle(world, name);
  await run.type('/compress');
  await run.shows(/chat history|compression/i);
  await run.type('Carry on');
  expect((await gemini.model.next()).count('Your claims: cart.ts')).toBe(1);
});
