import { existsSync, readdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { CHECK, cartWith, LOG, losses, shop, WIPE } from '../../support/scenes.js';
import { test } from '../../support/test.js';
import { follow, sharedCheckout, shell, textOf } from '../../support/work.js';

test('restore keeps the lines that were written since, also committed ones, and does nothing the second time', async ({
  live,
  world,
}) => {
  const { hans, friedrich } = await shop(live);
  await hans.replace(...CHECK);
  await friedrich.script(WIPE);
  const notice = await hans.news();
  await friedrich.replace(...LOG);
  shell(world, 'git commit -qam log; echo "// mine" >> cart.ts');
  expect(follow(world, notice).stdout).toBe('Restored the lost work in cart.ts.\n');
  expect(follow(world, notice).stdout).toContain('back already');
  expect(textOf(world, 'cart.ts')).toBe(`${cartWith(CHECK, LOG)}// mine\n`);
});

test('a file that cannot be merged is skipped, with a command that shows it, and its loss stays open', async ({
  live,
  world,
}) => {
  const { hans, friedrich } = await shop(live);
  await hans.replace('tax.ts', '19', '7');
  await hans.replace(...CHECK);
  await friedrich.script(WIPE);
  await friedrich.replace('tax.ts', '19', '21');
  const { status, stderr } = follow(world, await hans.news());
  expect([status, stderr]).toEqual([1, expect.stringContaining('tax.ts has changed since')]);
  expect(follow(world, stderr).stdout).toBe('export const rate = 7;\n');
  expect([textOf(world, 'tax.ts'), textOf(world, 'cart.ts')]).toEqual(['export const rate = 21;\n', cartWith(CHECK)]);
  expect(await losses(world)).toEqual(['Hans: tax.ts']);
});

test("a peer's content is never saved as the owner's, and a named file says that there is another copy", async ({
  live,
  world,
}) => {
  const { friedrich } = await sharedCheckout(live);
  await friedrich.script('echo junk > a.ts');
  await friedrich.run('AGENT_MESSAGING_FORCE=1 git checkout a.ts');
  expect(await world.cli(['restore', '--print', '--agent', 'Hans', 'a.ts'])).toBe('by Hans\n');
  await friedrich.script('echo junk > new.ts');
  expect(await world.cli(['restore', 'new.ts'])).toContain('There is a different copy by Friedrich');
  expect(textOf(world, 'new.ts')).toBe('new by Hans\n');
});

test('--before gives an earlier version of a whole file', async ({ live, world }) => {
  const { hans } = await sharedCheckout(live);
  const time = new Date(Date.now() + 1).toISOString();
  await hans.script('sleep 0.01; echo later > a.ts');
  await world.cli(['restore', '--before', time, 'a.ts']);
  expect(textOf(world, 'a.ts')).toBe('by Hans\n');
});

test('restore never writes through a link', async ({ live, world }) => {
  const { hans } = await sharedCheckout(live);
  await hans.edit('dir/c.ts', 'c');
  shell(world, `${WIPE}; ln -s ${world.home} dir; ln -s ${world.home}/c.ts new.ts`);
  const { code, stderr } = await world.run(['restore', '--agent', 'Hans']);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/dir\/c\.ts .*behind a link/)]);
  await world.cli(['restore', '--agent', 'Hans', 'new.ts']);
  expect([textOf(world, 'new.ts'), existsSync(`${world.home}/c.ts`)]).toEqual(['new by Hans\n', false]);
});

test('2,000 files come back with a short notice and a short answer', async ({ live, world }) => {
  const { hans, friedrich } = await shop(live);
  await hans.script('mkdir gen; for n in $(seq 2000); do echo "part $n" > gen/$n.ts; done');
  // A hook has a deadline, and a command has none.
  await world.cli(['restore', '--list']);
  await friedrich.script(WIPE);
  await world.cli(['restore', '--list']);
  const notice = await hans.news();
  const { stdout } = follow(world, notice);
  expect(readdirSync(`${world.project}/gen`)).toHaveLength(2000);
  expect(Math.max(notice.length, stdout.length)).toBeLessThan(700);
  expect(await losses(world)).toEqual([]);
});

test('restore saves what it replaces, does nothing the second time, and keeps the mode', async ({ live, world }) => {
  const { hans } = await sharedCheckout(live);
  await hans.script('chmod +x a.ts; echo more >> a.ts');
  shell(world, 'echo by the person > a.ts; chmod -x a.ts');
  const cwd = world.folder('shop', 'sub');
  expect(await world.cli(['restore', '../a.ts'], { cwd })).toMatch(
    /^Restored \.\.\/a\.ts from the copy by Hans.*What it replaced is saved/,
  );
  expect(await world.cli(['restore', 'a.ts'])).toContain('is already the copy by Hans');
  expect(statSync(`${world.project}/a.ts`).mode & 0o100).toBe(0o100);
  expect(await world.cli(['restore', '--print', '--agent', 'replaced', 'a.ts'])).toBe('by the person\n');
  expect(JSON.parse(await world.cli(['restore', '--list', '--json', '--agent', 'Hans']))).toMatchObject([
    { path: 'a.ts', agent: 'Hans' },
    { path: 'new.ts' },
  ]);
});

test("restoring all of an agent's work leaves out what it has committed or discarded", async ({ live, world }) => {
  const { hans } = await sharedCheckout(live);
  await hans.edit('b.ts', 'lost');
  await hans.run('rm new.ts');
  shell(world, `git commit -qm x a.ts; echo later > a.ts; git commit -qm y a.ts; ${WIPE}`);
  expect(await world.cli(['restore', '--agent', 'Hans'])).toMatch(/^Restored the lost work in b\.ts\.\n$/);
});

test.for([
  ['has no copy', ['a.ts', 'b.ts'], /There is no copy of .*b\.ts/, () => {}],
  ['has none by a mistyped agent', ['--agent', 'Hnas', 'a.ts'], /by Hnas\.\sThere are copies by Hans\./, () => {}],
  [
    'is one of all by a mistyped agent',
    ['--agent', 'Hnas'],
    /Hnas has no open loss in .*\sThere are copies by Hans\./,
    () => {},
  ],
  ['lies outside', ['a.ts', '../home/x'], /lies outside the checkout/, () => {}],
  [
    'is behind a link',
    ['a.ts', 'dir/c.ts'],
    /lies outside the checkout/,
    (world) => symlinkSync(world.home, `${world.project}/dir`),
  ],
])('restore refuses a file that %s, and changes nothing', async ([, args, why, prepare], { live, world }) => {
  const { hans } = await sharedCheckout(live);
  await hans.edit('dir/c.ts', 'c');
  shell(world, WIPE);
  prepare(world);
  expect(await world.run(['restore', ...args])).toMatchObject({ code: 1, stderr: expect.stringMatching(why) });
  expect(textOf(world, 'a.ts')).toBe('committed\n');
  expect(existsSync(`${world.home}/c.ts`)).toBe(false);
});

test('where nothing can be saved, restore replaces only what git can give back', async ({ live, world }) => {
  await sharedCheckout(live);
  writeFileSync(`${world.store}/config.json`, '{"saveCopies": false}');
  shell(world, 'git checkout -q a.ts; echo precious > new.ts');
  await world.cli(['restore', 'a.ts']);
  expect((await world.run(['restore', 'new.ts'])).stderr).toContain('no copy of them can be saved');
  expect(textOf(world, 'new.ts')).toBe('precious\n');
});

test.for([
  ['stashed and popped', ['git stash -u', 'git stash pop']],
  ['committed, and the commit undone', ['git add -A; git commit -m wip', 'git reset --soft HEAD~1']],
])('work that its agent has %s is guarded again, and has its copies', async ([, commands], { live, world }) => {
  const { hans, friedrich } = await sharedCheckout(live);
  for (const command of commands) expect((await hans.run(command)).told).toBe('');
  expect((await friedrich.run('git reset --hard')).denial).toContain('Hans: a.ts');
  expect(await world.cli(['restore', '--list', '.'])).toMatch(/Hans +a\.ts/);
});

test('restore --agent does not undo what the agent removed or renamed itself', async ({ live, world }) => {
  const { hans } = await sharedCheckout(live);
  await hans.edit('b.ts', 'by Hans\n');
  await hans.run('rm b.ts; mv a.ts z.ts');
  expect((await world.run(['restore', '--agent', 'Hans'])).stderr).toContain('Hans has no open loss');
  expect(['a.ts', 'b.ts', 'z.ts'].map((name) => existsSync(`${world.project}/${name}`))).toEqual([false, false, true]);
});

test('restore changes nothing when a file stands where a folder was', async ({ live, world }) => {
  const { hans } = await sharedCheckout(live);
  await hans.edit('src/deep/c.ts', 'c');
  shell(world, 'git checkout a.ts; rm -r src; echo x > src');
  expect((await world.run(['restore', 'a.ts', 'src/deep/c.ts'])).stderr).toContain('src is not a folder');
  expect(textOf(world, 'a.ts')).toBe('committed\n');
  expect(await world.cli(['restore', '--list', '--agent', 'Hanz'])).toContain('No copy matches');
});
