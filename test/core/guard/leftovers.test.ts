import { expect } from 'vitest';
import { SimulatedSession } from '../../support/simulated-session.js';
import { test } from '../../support/test.js';
import { sharedCheckout, shell, worker, writeConfig } from '../../support/work.js';
import { isAlive, until } from '../../support/world.js';

async function crash({ host }) {
  host.kill('SIGKILL');
  await until(() => !isAlive(host.pid));
}

const notices = async (sim) => (await sim.history()).map(({ content }) => content).filter((text) => /left/.test(text));

test.beforeEach(({ world }) => writeConfig(world, { sharePrompts: true }));

test.for([
  ['was killed', crash],
  ['ended', (hans) => hans.hook('SessionEnd', { reason: 'prompt_input_exit' })],
])(
  'an agent that %s with uncommitted work leaves a notice, and the next one is told once',
  async ([how, end], { live, world }) => {
    const { hans } = await sharedCheckout(live);
    await hans.hook('Stop', { last_assistant_message: 'Half way.' });
    await end(hans);
    await live.who();
    expect(await notices(live)).toEqual([
      'Hans has left the chat',
      `Hans ${how}, and left uncommitted work in ${world.project}: a.ts, new.ts. Its last words: "Half way."`,
    ]);
    expect(await world.cli(['status'])).toMatch(
      new RegExp(`Needs you:\n- Hans ${how} .* left uncommitted: a.ts, new.ts`),
    );
    expect((await worker(live, { cwd: world.worktree('other') })).started.context).not.toContain('uncommitted');
    expect((await worker(live)).started.context).toContain('left uncommitted work in this checkout: a.ts, new.ts');
    expect((await worker(live)).started.context).not.toContain('uncommitted');
  },
);

test('work that is committed meanwhile is not handed over', async ({ live, world }) => {
  const { hans } = await sharedCheckout(live);
  await crash(hans);
  await live.who();
  shell(world, 'git add -A; git commit -qm x');
  expect((await worker(live)).started.context).not.toContain('uncommitted');
  expect(await world.cli(['status'])).toContain('Nothing needs you.');
});

test.for([
  [1, 'is killed', crash],
  [0, 'ends', (hans) => hans.hook('SessionEnd', { reason: 'prompt_input_exit' })],
])('an agent that is alone leaves %i hand-over when it %s', async ([count, , end], { live, world }) => {
  const hans = await worker(live, { cwd: world.repository() });
  await hans.edit('a.ts', 'mine');
  await end(hans);
  const { context } = (await worker(live)).started;
  expect(context.match(/left uncommitted work/g) ?? []).toHaveLength(count);
});

test('a session that is resumed leaves one hand-over, and its killed turn counts as interrupted', async ({
  live,
  world,
}) => {
  const { hans } = await sharedCheckout(live);
  await crash(hans);
  await (await worker(live, { id: hans.id, source: 'resume' })).hook('SessionEnd', { reason: 'logout' });
  const [{ leftovers, turns }] = JSON.parse(await world.cli(['status', '--json']));
  expect(leftovers).toMatchObject([{ name: 'Hans', ending: 'ended' }]);
  expect(turns).toMatchObject([{ outcome: 'interrupted', files: ['a.ts', 'new.ts'] }]);
});

test('a file that was committed and then changed again is not handed over', async ({ live, world }) => {
  const { hans } = await sharedCheckout(live);
  await crash(hans);
  await live.who();
  shell(world, 'git add -A; git commit -qm x; echo later > a.ts');
  expect((await worker(live)).started.context).not.toContain('uncommitted');
});

test('work is handed over in each checkout that holds some', async ({ live, world }) => {
  const { hans } = await sharedCheckout(live);
  hans.cwd = world.worktree('other');
  await hans.edit('there.ts', 'x');
  await crash(hans);
  expect((await worker(live)).started.context).toContain('in this checkout: a.ts, new.ts');
  expect((await worker(live, { cwd: hans.cwd })).started.context).toContain('in this checkout: there.ts');
});

test('a hand-over outlasts a first hook that cannot speak to the model', async ({ live }) => {
  const { hans } = await sharedCheckout(live);
  await crash(hans);
  const cursor = new SimulatedSession(live, 'cursor', {});
  await cursor.hook('UserPromptSubmit', { prompt: 'go' });
  expect((await cursor.hook('PostToolUse')).context).toContain('left uncommitted work in this checkout');
});
