import { readdirSync, rmSync } from 'node:fs';
import { expect, vi } from 'vitest';
import { tidyJournals } from '../../../src/core/upkeep/journals.js';
import { test } from '../../support/test.js';
import { sharedCheckout, shell, worker } from '../../support/work.js';

const filesOf = async (world) =>
  Object.fromEntries(JSON.parse(await world.cli(['who', '--json'])).map(({ name, files }) => [name, files]));

test("an agent's files are those of its scripts too, until the person commits them", async ({ live, world }) => {
  const { friedrich } = await sharedCheckout(live);
  await friedrich.replace('b.ts', 'committed', 'by Friedrich');
  shell(world, 'git commit -qm x a.ts');
  expect(await filesOf(world)).toEqual({ Hans: ['new.ts'], Friedrich: ['b.ts'] });
});

test("a claim makes files its holder's only for an agent without hooks", async ({ live, world }) => {
  const { hans } = await sharedCheckout(live);
  await (await hans.connect()).call('claim', { resources: ['hans/'] });
  const karl = await live.agent();
  await karl.call('claim', { resources: ['karl/'] });
  shell(world, 'mkdir hans karl; echo x > hans/x.ts; echo x > karl/x.ts');
  expect(await filesOf(world)).toEqual({ Hans: ['a.ts', 'new.ts'], Friedrich: [], Karl: ['karl/x.ts'] });
  await karl.connection.close();
  expect(await world.cli(['status'])).toMatch(/Karl ended .* left uncommitted: karl\/x\.ts\n/);
});

test('a hook writes to the store only when the list of files has changed', async ({ live }) => {
  const { hans } = await sharedCheckout(live);
  const write = vi.spyOn(live.store, 'write');
  await hans.edit('a.ts', 'again\n');
  await hans.news();
  expect(write).not.toHaveBeenCalled();
  await hans.edit('b.ts', 'new\n');
  expect(write).toHaveBeenCalled();
});

test('each turn lists the files that it changed, also those that it committed', async ({ live, world }) => {
  const { hans } = await sharedCheckout(live);
  await hans.hook('Stop');
  await hans.hook('UserPromptSubmit', { prompt: 'More' });
  await hans.edit('a.ts', 'again\n');
  await hans.replace('b.ts', 'committed', 'by Hans');
  await hans.run('git commit -qm x b.ts');
  await hans.hook('Stop');
  const [{ turns }] = JSON.parse(await world.cli(['status', '--json']));
  expect(turns.map(({ files }) => files)).toEqual([
    ['a.ts', 'new.ts'],
    ['a.ts', 'b.ts'],
  ]);
});

test('changes lists the work of every checkout by author, and needs no store', async ({ live, world }) => {
  const { friedrich } = await sharedCheckout(live);
  await friedrich.replace('a.ts', 'by Hans', 'by Hans, and more');
  const cwd = world.worktree('side');
  await (await worker(live, { cwd })).edit('side.ts', '1\n2\n');
  shell(world, 'echo mine >> b.ts');
  const [here, plain] = [{ directory: world.project }, { sure: true, buildsOn: [] }];
  const env = { AGENT_MESSAGING_URL: `postgres:///none?host=${world.folder('no-server')}` };
  expect(JSON.parse(await world.cli(['changes', '--json']))).toEqual([
    { agent: 'Friedrich', ...here, path: 'a.ts', added: 1, removed: 1, sure: true, buildsOn: ['Hans'] },
    { agent: 'Hans', ...here, path: 'a.ts', added: 1, removed: 1, ...plain },
    { agent: 'Hans', ...here, path: 'new.ts', added: 1, removed: 0, ...plain },
    { agent: 'Human', ...here, path: 'b.ts', added: 1, removed: 0, ...plain },
    { agent: 'Karl', directory: cwd, path: 'side.ts', added: 2, removed: 0, ...plain },
  ]);
  expect(await world.cli(['changes', '--project', cwd], { env })).toContain(
    `Karl in ${cwd}:\n  side.ts  +2 -0\nFriedrich in ${world.project}:\n  a.ts  +1 -1 (builds on Hans)\n`,
  );
  expect((await world.run(['changes', '--project', world.folder('plain')])).stderr).toContain('is in no git checkout');
});

test("forget deletes the journals of the room's checkouts, and no other", async ({ live, world }) => {
  await sharedCheckout(live);
  await (await worker(live, { cwd: world.worktree('side') })).edit('side.ts', 'x');
  const blog = world.repository(world.folder('blog'));
  await (await worker(live, { cwd: blog })).edit('post.md', 'x');
  await world.cli(['forget', '--yes']);
  expect(readdirSync(`${world.store}/journals`)).toHaveLength(1);
  expect(await world.cli(['restore', '--print', 'post.md', '--project', blog])).toBe('x');
});

test('the journal of a worktree that is gone keeps its copies until the loss is dismissed, and then goes', async ({
  live,
  world,
}) => {
  const cwd = world.worktree('side', world.repository());
  const hans = await worker(live, { cwd });
  await hans.edit('a.ts', 'by Hans');
  await hans.hook('SessionEnd');
  rmSync(cwd, { recursive: true });
  const start = Date.now();
  async function journalsAfter(days) {
    const clock = vi.spyOn(Date, 'now').mockReturnValue(start + days * 24 * 3600_000);
    await tidyJournals(live.context()).finally(() => clock.mockRestore());
    return readdirSync(`${world.store}/journals`).length;
  }
  expect([await journalsAfter(6), await journalsAfter(8), await journalsAfter(16)]).toEqual([1, 1, 1]);
  await world.cli(['restore', '--dismiss', '1', `${cwd}/a.ts`]);
  expect(await journalsAfter(24)).toBe(0);
});

test("an edit is not warned of a peer's work that is committed by now", async ({ live, world }) => {
  const { friedrich } = await sharedCheckout(live);
  shell(world, 'git commit -qm x a.ts');
  const { told } = await friedrich.edit('a.ts', 'by Hans\nby Friedrich\n');
  expect(told).not.toContain('Hans');
});
