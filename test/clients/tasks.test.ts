import { expect } from 'vitest';
import { WAKE_NOTICE } from '../../src/clients/client.js';
import { startSession } from '../support/session.js';
import { shell } from '../support/work.js';
import { installClaude } from './support/claude.js';
import { OpenCode } from './support/opencode.js';
import { test } from './support/sandbox.js';
import { becomesIdle, nameFromHooks, step } from './support/scenarios.js';

const NOTE = 'The table is called purchases';

test('Claude Code finishes a task, and the idle OpenCode that had asked for work is woken once for the next', async ({
  world,
  sandbox,
}) => {
  world.repository();
  await world.cli(['task', 'add', 'Write the schema', '--resources', 'schema.sql']);
  await world.cli(['task', 'add', 'Build the API', '--after', 'T1']);
  const third = await startSession(world, 'claude');

  const claude = await installClaude(sandbox);
  const run = claude.headless('Take the next task', ['--allowedTools', 'Bash']);
  let turn = await claude.model.next();
  expect(turn.text).toContain('Next in the task tool: T1');
  turn = await step(claude, turn, claude.replies.ours('task', { action: 'take' }));
  expect(turn.text).toContain('Task taken: T1');

  const opencode = await OpenCode.install(sandbox);
  const terminal = await opencode.interactive();
  await terminal.type('Take the next task');
  const first = await opencode.model.next();
  const asked = await step(opencode, first, opencode.tool('task', { action: 'take' }));
  expect(asked.text).toContain('No task is ready.');
  asked.say('Nothing to do yet');
  await becomesIdle(world, nameFromHooks(first));

  const command =
    'echo x > schema.sql && git add schema.sql && git -c user.name=test -c user.email=test@example.invalid commit -qm Schema';
  turn = await step(claude, turn, { tool: 'Bash', input: { command } });
  const commit = shell(world, 'git rev-parse HEAD').stdout;
  turn = await step(claude, turn, claude.replies.ours('task', { action: 'done', note: NOTE }));
  turn.say('Done');
  await run.done;

  const woken = await opencode.model.next();
  expect(woken.count(WAKE_NOTICE)).toBe(1);
  expect(woken.count(NOTE)).toBe(1);
  expect(woken.text).toContain(`commit ${commit.slice(0, 10)}`);
  const taken = await step(opencode, woken, opencode.tool('task', { action: 'take' }));
  expect(taken.text).toContain('Task taken: T2');
  taken.say('On it');
  expect(await opencode.model.staysQuiet()).toBe(true);

  expect((await world.history()).flatMap(({ to }) => to ?? [])).toEqual([nameFromHooks(first)]);
  expect((await third.hook('FileChanged')).code).toBe(0);
});
