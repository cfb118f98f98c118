// What the room knows of each real client's state, and what the person sees of the room in that client.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { expect } from 'vitest';
import { recentHookFailures } from '../../src/hooks/failure-log.js';
import { until } from '../support/world.js';
import { installClaude } from './support/claude.js';
import { installCodex } from './support/codex.js';
import { Gemini } from './support/gemini.js';
import { OpenCode } from './support/opencode.js';
import { test } from './support/sandbox.js';
import { activeAgents, mail, nameFromHooks } from './support/scenarios.js';

const PROMPT = 'Tidy the shop';
const INTRODUCTION = /agent-messaging: this is (\w+)/;
/** It runs until the test lets it end, so that a Yes is seen before any hook after the tool. */
const SLOW = 'node slow.cjs';
const SLOW_SCRIPT = `const fs = require('node:fs');
fs.writeFileSync('started', '');
setInterval(() => fs.existsSync('finish') && process.exit(), 50);
setTimeout(() => process.exit(), 30_000);`;

/** A session in its first request to the model. `shell` makes the reply that runs a command, and `asks` is its prompt. */
async function begin(sandbox, client, { flags, shell, asks }) {
  const { world } = sandbox;
  const { model } = client;
  writeFileSync(join(world.project, 'slow.cjs'), SLOW_SCRIPT);
  const peer = await world.agent();
  const terminal = await client.interactive(flags);
  await terminal.type(PROMPT);
  // Before the request, by which time a toast may be gone.
  await terminal.shows(INTRODUCTION);
  const introduced = INTRODUCTION.exec(terminal.screen())?.[1];
  const turn = await model.next();
  const name = nameFromHooks(turn);
  expect(introduced).toBe(name);
  const agent = async () => (await activeAgents(world)).find((one) => one.name === name);
  const becomes = (wanted) => expect.poll(agent, { timeout: 15_000, interval: 300 }).toMatchObject(wanted);

  async function block(request, command) {
    request.reply(shell(command));
    await terminal.shows(asks);
    await becomes({ state: 'busy', condition: 'blocked', detail: expect.stringContaining(command) });
    // A prompt ignores keys for a moment after it opens.
    await pause(1200);
    expect((await agent()).condition).toBe('blocked');
  }

  return {
    peer,
    terminal,
    turn,
    name,
    becomes,

    /** Returns the request after the command. `atOnce` says that the Yes is known while the command runs. */
    async sayYes(request, { atOnce }) {
      await block(request, SLOW);
      terminal.press('Enter');
      await until(() => existsSync(join(world.project, 'started')), 'the command to start');
      if (atOnce) await becomes({ state: 'busy', condition: null });
      writeFileSync(join(world.project, 'finish'), '');
      const next = await model.next();
      await becomes({ state: 'busy', condition: null });
      return next;
    },

    async pressEsc(request) {
      await block(request, 'node -e 0');
      terminal.press('Escape');
      await becomes({ state: 'idle', condition: null });
    },

    async prompt(words) {
      await terminal.type(words);
      return model.next();
    },

    async failRequest(request) {
      request.fail('Out of order');
      // A client may try again with fewer features before it gives up.
      await until(() => {
        model.pending.shift()?.fail('Out of order');
        return terminal.screen().includes('Out of order');
      }, 'the error');
      await becomes({ state: 'idle', condition: 'failed', detail: expect.stringContaining('Out of order') });
    },

    /** Mail prevents a stop. The person is told who wrote, and the last words are those of the real end. */
    async stopWithMail(request) {
      await mail(peer, name, 'The build is broken');
      request.say('Nearly done');
      const next = await model.next();
      await terminal.shows(peer.name);
      next.say('All tidy');
      await becomes({ state: 'idle', condition: null, lastWords: 'All tidy', doing: PROMPT });
    },

    /** The lines on the screen that name the peer. */
    announcements: () => terminal.screen().split(peer.name).length - 1,

    /** No request has had a line for the person, or the agent's name outside a briefing or its mail. */
    expectNothingLeaked() {
      const requests = JSON.stringify(model.requests);
      expect(requests.match(/agent-messaging: (this is|\S+ goes on|\S+ was woken).{0,100}/)?.[0]).toBeUndefined();
      const rest = requests.replace(/\[agent-messaging\] You are .*?\[end of agent-messaging\]/g, '');
      const at = rest.indexOf(name);
      expect(at < 0 ? undefined : rest.slice(Math.max(0, at - 200), at + 200)).toBeUndefined();
      expect(recentHookFailures(world.store)).toEqual([]);
    },
  };
}

test('Claude Code shows its name and who woke it, and is seen blocked, freed, stopped and failed', async ({
  sandbox,
}) => {
  const claude = await installClaude(sandbox);
  const session = await begin(sandbox, claude, {
    shell: (command) => ({ tool: 'Bash', input: { command } }),
    asks: 'Do you want to proceed?',
  });
  const { terminal, peer, name, becomes } = session;
  expect(terminal.title()).toContain(name);

  await session.stopWithMail(await session.sayYes(session.turn, { atOnce: true }));
  expect(session.announcements()).toBe(1);
  await mail(peer, name, 'Please review the cart');
  const woken = await claude.model.next();
  await becomes({ state: 'busy', doing: PROMPT });
  await session.pressEsc(woken);
  expect(session.announcements()).toBe(2);
  expect(await mail(peer, name, 'Are you there?')).not.toContain('Being woken');
  session.expectNothingLeaked();

  await terminal.type('/rename My own title');
  await terminal.shows('renamed');
  await session.failRequest(await session.prompt('Sweep the floor'));
  await session.prompt('Try again');
  await becomes({ state: 'busy', condition: null, doing: 'Try again' });
  expect(terminal.title()).toContain('My own title');
  terminal.press('Escape');
  await becomes({ state: 'idle', condition: null });
});

test('Codex shows its name and who wrote, and is seen blocked, freed and stopped', async ({ sandbox }) => {
  const session = await begin(sandbox, await installCodex(sandbox), {
    flags: ['--sandbox', 'read-only', '--ask-for-approval', 'on-request'],
    shell: (cmd) => ({
      tool: 'exec_command',
      input: { cmd, login: false, sandbox_permissions: 'require_escalated', justification: 'May I?' },
    }),
    asks: 'Would you like to run',
  });

  await session.stopWithMail(await session.sayYes(session.turn, { atOnce: false }));
  expect(session.announcements()).toBe(1);
  await session.pressEsc(await session.prompt('Sweep the floor'));
  session.expectNothingLeaked();
});

test('Gemini CLI shows its name and who wrote, and is seen blocked, freed, stopped and failed', async ({ sandbox }) => {
  const session = await begin(sandbox, await Gemini.install(sandbox), {
    shell: (command) => ({ tool: 'run_shell_command', input: { command } }),
    asks: 'Allow execution',
  });
  const { terminal, becomes } = session;

  await session.stopWithMail(await session.sayYes(session.turn, { atOnce: true }));
  expect(session.announcements()).toBe(1);
  await session.pressEsc(await session.prompt('Sweep the floor'));
  await session.failRequest(await session.prompt('Dust the shelves'));
  await becomes({ lastWords: 'All tidy' });
  await session.prompt('Try again');
  await becomes({ state: 'busy', condition: null, doing: 'Try again' });
  terminal.press('Escape');
  await becomes({ state: 'idle', condition: null });
  session.expectNothingLeaked();
});

test('OpenCode shows its name and who wrote, and is seen blocked, freed, stopped and failed', async ({ sandbox }) => {
  const session = await begin(sandbox, await OpenCode.install(sandbox, [], { permission: { bash: 'ask' } }), {
    shell: (command) => ({ tool: 'bash', input: { command, description: 'Run it' } }),
    asks: 'Permission required',
  });
  const { terminal, name } = session;
  await expect.poll(() => terminal.title(), { timeout: 10_000 }).toMatch(new RegExp(`${name}.* · A title`));

  await session.stopWithMail(await session.sayYes(session.turn, { atOnce: true }));
  await session.pressEsc(await session.prompt('Sweep the floor'));
  await session.failRequest(await session.prompt('Dust the shelves'));
  session.expectNothingLeaked();
});
