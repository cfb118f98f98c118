import { writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { tidy } from '../../src/core/upkeep/housekeeping.js';
import { startSession } from '../support/session.js';
import { dumpStore } from '../support/stores.js';
import { range, test } from '../support/test.js';
import { sharedCheckout, worker, writeConfig } from '../support/work.js';

const DAY = 86_400_000;
const digests = async (world, ...args) => JSON.parse(await world.cli(['status', '--json', ...args]));

test.beforeEach(({ world }) => writeConfig(world, { sharePrompts: true }));

async function turn(session, prompt, act = () => undefined) {
  await session.hook('UserPromptSubmit', { prompt });
  await act();
  await session.hook('Stop', { last_assistant_message: `Finished: ${prompt}` });
}

test('status puts what needs the person first, then each agent with its turns and their files', async ({
  live,
  world,
}) => {
  const { hans, friedrich } = await sharedCheckout(live);
  await hans.hook('Stop');
  await turn(friedrich, 'Add the cart', () => friedrich.edit('cart.ts', 'x'));
  await (await friedrich.connect()).send('Which currency?', { to: ['human'] });
  await hans.hook('UserPromptSubmit', { prompt: 'Publish it' });
  await hans.hook('PermissionRequest', { tool_name: 'Bash', tool_input: { command: 'npm publish' } });
  const [, needs, agents] = (await world.cli(['status'])).split('\n\n');
  expect(needs).toMatch(/^Needs you:\n- Hans .* blocked .*npm publish.*\n- Friedrich wrote to you: "Which currency\?"/);
  expect(agents).toMatch(
    /- Friedrich [\s\S]*finished after .*: "Add the cart"\n +changed: cart.ts\n +said: "Finished: Add/,
  );

  await world.cli(['send', '--reply-to', (await digests(world))[0].mail[0].id, 'Euro']);
  await hans.hook('PostToolBatch');
  expect(await world.cli(['status'])).toContain('Nothing needs you.');
});

test('--all covers every room, and --since leaves out older turns', async ({ live, world }) => {
  await turn(await worker(live), 'here');
  await turn(await worker(live, { cwd: world.folder('elsewhere') }), 'there');
  const prompts = async (...args) =>
    (await digests(world, ...args)).flatMap(({ turns }) => turns.map((one) => one.prompt));
  expect(await prompts()).toEqual(['here']);
  expect((await prompts('--all')).sort()).toEqual(['here', 'there']);
  expect(await prompts('--since', new Date().toISOString())).toEqual([]);
});

test.for(['yesterday', '5', '-1h', '', '2999-01-01'])(
  '--since %j is refused with examples',
  async (since, { world }) => {
    const { code, stderr } = await world.run(['status', `--since=${since}`]);
    expect(code).not.toBe(0);
    expect(stderr).toMatch(/--since.*30m/);
  },
);

test('turns are kept for 7 days', async ({ sim }) => {
  const hans = await worker(sim);
  await (await hans.connect()).send('the room is in use');
  await turn(hans, 'the-old-prompt');
  await hans.hook('SessionEnd', { reason: 'logout' });
  const isKeptAfter = async (days) => {
    sim.now += days * DAY;
    await sim.store.write(tidy);
    return (await dumpStore(sim)).includes('the-old-prompt');
  };
  expect([await isKeptAfter(6), await isKeptAfter(2)]).toEqual([true, false]);
});

test('forget deletes turns, prompts and last words', async ({ live, world }) => {
  await turn(await worker(live), 'the-old-prompt');
  expect(await dumpStore(live)).toContain('the-old-prompt');
  await world.cli(['forget', '--yes']);
  expect(await dumpStore(live)).not.toContain('the-old-prompt');
});

test('who shows 5 agents that are away, and --all and --json every one', async ({ live, world }) => {
  for (const index of range(7)) await (await live.agent({ env: { AGENT_MESSAGING_NAME: `Bot${index}` } })).close();
  const count = async (...args) => (await world.cli(['who', ...args])).match(/Bot\d/g).length;
  expect([await count(), await count('--all'), await count('--json')]).toEqual([5, 7, 7]);
});

test('status names the other rooms of the repository that have agents', async ({ live, world }) => {
  world.repository();
  await worker(live, { cwd: world.folder('shop', 'web') });
  expect(await world.cli(['status'])).toMatch(/Hans: reach them with --project ".*web"/);
});

test.for(['{"sharePrompts": false,}', '{"sharePrompts": "no"}'])(
  'with the setting %s, no prompt is kept',
  async (text, { world }) => {
    writeFileSync(`${world.store}/config.json`, text);
    await (await startSession(world, 'claude')).hook('UserPromptSubmit', { prompt: 'private' });
    expect(JSON.parse((await world.run(['who', '--json'])).stdout)).toMatchObject([{ state: 'busy', doing: null }]);
  },
);

test('a failed turn keeps its reason after its agent has left', async ({ live, world }) => {
  const hans = await worker(live);
  await hans.hook('UserPromptSubmit', { prompt: 'Go' });
  await hans.hook('StopFailure', { error: 'billing_error' });
  await hans.hook('SessionEnd', { reason: 'logout' });
  expect(await world.cli(['status'])).toMatch(/failed after .*: "Go"\n +error: "billing_error"/);
});
