import { rmSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { findEndangered } from '../../../src/core/views/endangered.js';
import { folderOf } from '../../../src/journal/journal.js';
import { follow as followEvents, startDashboard } from '../../support/dashboard.js';
import { test } from '../../support/test.js';
import { follow, sharedCheckout, shell, textOf, worker } from '../../support/work.js';
import { until } from '../../support/world.js';

const WIPE = 'git reset -q --hard; git clean -qfd';
const NOTHING = 'Nothing needs you.';

/** The needs in the first overview that a new `serve` sends. */
async function firstNeeds(world) {
  const dashboard = await startDashboard(world);
  const latest = await followEvents(dashboard, '');
  return { dashboard, needs: (await until(() => latest.overview)).needs };
}

const dismiss = async (dashboard, { room, id, agent, directory }) =>
  (await dashboard.api(`/rooms/${room}/dismiss-work`, { id, agent, directory })).status;

test('left work that the person dismisses no longer needs them', async ({ live, world }) => {
  const { hans } = await sharedCheckout(live);
  await hans.hook('SessionEnd', { reason: 'prompt_input_exit' });
  expect(await world.cli(['status'])).toContain('left uncommitted: a.ts, new.ts');
  const { dashboard, needs } = await firstNeeds(world);
  expect(await dismiss(dashboard, needs[0])).toBe(200);
  expect(await world.cli(['status'])).toContain(NOTHING);
});

test('a loss outlasts its agent, and goes when the command in status has brought the work back', async ({
  live,
  world,
}) => {
  const { hans, friedrich } = await sharedCheckout(live);
  await friedrich.script(WIPE);
  for (const agent of [hans, friedrich]) await agent.hook('SessionEnd');
  const status = await world.cli(['status']);
  expect(status).toMatch(/Needs you:\n- Hans's uncommitted work was removed \(loss \d+\): a\.ts, new\.ts\./);
  follow(world, status);
  expect(textOf(world, 'a.ts')).toBe('by Hans\n');
  expect(JSON.parse(await world.cli(['status', '--json']))[0].losses).toEqual([]);
});

test('a new serve shows a loss from its first overview, and its Dismiss reaches the journal', async ({
  live,
  world,
}) => {
  const { friedrich } = await sharedCheckout(live);
  await friedrich.script(WIPE);
  const { dashboard, needs } = await firstNeeds(world);
  expect(needs).toMatchObject([{ kind: 'lost', agent: 'Hans', paths: ['a.ts', 'new.ts'] }]);
  expect(await dismiss(dashboard, needs[0])).toBe(200);
  expect(await world.cli(['status'])).toContain(NOTHING);
  expect((await world.run(['restore', '--agent', 'Hans'])).stderr).toContain('Hans has no open loss');
});

test('the loss of a worktree that is gone stays until restore dismisses it', async ({ live, world }) => {
  const cwd = world.worktree('side', world.repository());
  const [hans, friedrich] = [await worker(live, { cwd }), await worker(live, { cwd })];
  await hans.edit('a.ts', 'by Hans\n');
  await friedrich.script(WIPE);
  for (const agent of [hans, friedrich]) await agent.hook('SessionEnd');
  rmSync(cwd, { recursive: true });
  await world.cli(['rooms']);
  const [{ losses }] = JSON.parse(await world.cli(['status', '--json']));
  expect(losses).toMatchObject([{ name: 'Hans', directory: cwd }]);
  expect(shell(world, losses[0].restore).stdout).toBe('by Hans\n');
  shell(world, /To dismiss it: (.*)/.exec(await world.cli(['status']))[1], world.root);
  expect(await world.cli(['status'])).toContain(NOTHING);
});

test('another machine sees the names of files and losses, and the store holds no content', async ({ live }) => {
  const { friedrich } = await sharedCheckout(live);
  await friedrich.script('rm new.ts');
  const { store, settings } = live.context();
  expect(await findEndangered({ store, settings: { ...settings, machine: 'laptop' } })).toMatchObject([
    { kind: 'lost', agent: 'Hans', paths: ['new.ts'], restore: null, account: expect.stringContaining('@') },
  ]);
  const rows = await store.read((tx) => tx.all('SELECT * FROM summaries'));
  expect(rows).toMatchObject([{ name: 'Hans', files: '["a.ts"]' }]);
  expect(JSON.stringify(rows)).not.toContain('by Hans');
});

test("a journal's trouble is in status and doctor", async ({ live, world }) => {
  await sharedCheckout(live);
  writeFileSync(`${folderOf(world.store, world.project)}/trouble`, 'In the checkout the disk was full.');
  expect((await world.run(['doctor'])).stdout).toMatch(/journal.*the disk was full/);
  expect(await world.cli(['status'])).toContain('Needs you:\n- In the checkout the disk was full.');
  expect(await world.cli(['status'])).toContain(NOTHING);
});
