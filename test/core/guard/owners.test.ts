// Whose work is guarded, and against whom.
import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { expect } from 'vitest';
import { folderOf } from '../../../src/journal/journal.js';
import { range, test } from '../../support/test.js';
import { sharedCheckout, shell, textOf, worker } from '../../support/work.js';
import { isAlive, until } from '../../support/world.js';

const WIPE = 'git reset --hard && git clean -fd';

test("a script's work and the person's are both guarded", async ({ live, world }) => {
  const { hans, friedrich } = await sharedCheckout(live);
  await hans.script('echo generated > gen.ts');
  writeFileSync(`${world.project}/b.ts`, 'by the person\n');
  const { denial } = await friedrich.run(WIPE);
  expect(denial).toContain('- Hans: a.ts, gen.ts, new.ts\n- Human (the user): b.ts');
});

test("the person's work is guarded only with company, and never against a call that names it", async ({
  live,
  world,
}) => {
  const { hans, friedrich } = await sharedCheckout(live);
  await hans.run('git add -A && git commit -m mine');
  writeFileSync(`${world.project}/b.ts`, 'by the person\n');
  const isDenied = async (command) => (await friedrich.during(command, () => {})).denial !== undefined;
  for (const command of ['git add .', 'git add *.ts', 'cat b.ts; git stash', 'rm $(git diff --name-only)'])
    expect(await isDenied(command), command).toBe(true);
  for (const command of [
    'git add b.ts && git commit -m x',
    `git -C .. -C shop checkout b.ts`,
    'echo > ./b.ts',
    'git switch -c x',
  ])
    expect(await isDenied(command), command).toBe(false);
  await hans.hook('SessionEnd');
  expect(await isDenied(WIPE)).toBe(false);
});

test.for([
  ['exits', (hans) => hans.hook('SessionEnd')],
  ['is killed', (hans) => hans.host.kill('SIGKILL') && until(() => !isAlive(hans.host.pid))],
])('the work of an agent that %s is guarded against one that was there with it', async ([, leave], { live }) => {
  const { hans, friedrich } = await sharedCheckout(live);
  await leave(hans);
  expect((await friedrich.run(WIPE)).denial).toContain('Hans (has left): a.ts, new.ts');
  expect((await friedrich.run('rm new.ts')).denial).toBeUndefined();
});

test('an agent that comes after the others have left is alone, and is not denied', async ({ live, world }) => {
  const { hans, friedrich } = await sharedCheckout(live);
  await friedrich.edit('b.ts', 'by Friedrich\n');
  for (const agent of [hans, friedrich]) await agent.hook('SessionEnd');
  await setTimeout(5);
  expect((await (await worker(live)).run(WIPE)).denial).toBeUndefined();
  expect(textOf(world, 'b.ts')).toBe('committed\n');
});

test("a subagent may not stash a running sibling's work or pop its stash, and their parent may", async ({
  live,
  world,
}) => {
  const hans = await worker(live, { cwd: world.repository() });
  const [one, other] = [hans.subagent('one'), hans.subagent('other')];
  await one.edit('one.ts', 'by one\n');
  expect((await other.run('git stash -u')).denial).toContain('Another of your subagents: one.ts');
  expect((await one.run('git stash -u')).denial).toBeUndefined();
  expect((await other.run('git stash pop')).denial).toContain('Another of your subagents: one.ts');
  expect((await hans.run('git stash pop')).denial).toBeUndefined();
  await hans.hook('SubagentStop', { agent_id: 'one' });
  expect((await other.run('git stash -u')).denial).toBeUndefined();
});

test.for([
  ['no commit', 'git init -q'],
  ['only an empty commit', 'git init -q && git commit --allow-empty -m start'],
])("a repository with %s is guarded, and the offer commits the caller's file", async ([, init], { live, world }) => {
  shell(world, `${init} && git config user.name test && git config user.email test@example.invalid`);
  const [hans, friedrich] = [await worker(live), await worker(live)];
  await hans.edit('a.ts', 'by Hans\n');
  await friedrich.edit('b.ts', 'by Friedrich\n');
  const { denial } = await friedrich.run('git add -A && git commit -m first');
  expect(denial).toContain('Hans: a.ts');
  await friedrich.run(/lines only: (.*)/.exec(denial)[1]);
  expect(world.git(world.project, 'ls-tree', '--name-only', 'HEAD').trim()).toBe('b.ts');
});

test('a reset is denied while the journal cannot be read', async ({ live, world }) => {
  const { friedrich } = await sharedCheckout(live);
  shell(world, `f=${folderOf(world.store, world.project)}/journal.db; rm $f*; mkdir $f`);
  expect((await friedrich.run('git reset --hard')).denial).toContain('Not recorded, so perhaps not yours: a.ts');
});

test("a command's work is its agent's although the store could not be read before it", async ({ live, world }) => {
  const { hans, friedrich } = await sharedCheckout(live);
  const { read } = live.store;
  live.store.read = () => Promise.reject(new Error('unreachable'));
  const command = 'echo more >> b.ts';
  await expect(hans.hook('PreToolUse', { tool_name: 'Bash', tool_input: { command } })).rejects.toThrow('unreachable');
  live.store.read = read;
  shell(world, command);
  await hans.news();
  expect((await friedrich.run('git stash')).denial).toContain('Hans: a.ts, b.ts');
});

test('a reset is denied after a formatter has changed 500 files of a peer', async ({ live }) => {
  const { hans, friedrich } = await sharedCheckout(live);
  await hans.script('for i in $(seq 500); do echo "f($i)" > f$i.ts; done; git add .');
  await friedrich.script('for i in $(seq 500); do echo "f( $i );" > f$i.ts; done');
  expect((await friedrich.run('git reset --hard')).denial).toMatch(/Hans: a\.ts, .* more/);
});

test('a denial counts the owners that it does not name', async ({ live, world }) => {
  world.repository();
  for (const number of range(7)) await (await worker(live)).edit(`${number}.ts`, 'work\n');
  expect((await (await worker(live)).run('git clean -f')).denial).toContain('- and 2 more owners');
});

test('work in a submodule is guarded against the commands that reach into it', async ({ live, world }) => {
  const library = world.folder('library');
  shell(world, 'git init -q; echo old > lib.ts; git add .; git commit -m start', library);
  world.repository();
  shell(world, `git -c protocol.file.allow=always submodule add ${library} sub && git commit -m sub`);
  const [hans, friedrich] = [await worker(live), await worker(live)];
  await hans.edit('sub/lib.ts', 'by Hans\n');
  for (const command of [
    'git reset --hard --recurse-submodules',
    'git -c submodule.recurse checkout -f',
    'git submodule update --force',
    'git submodule deinit -f sub',
    'rm -rf sub',
  ])
    expect((await friedrich.run(command)).denial, command).toMatch(/^- Hans: sub\/lib\.ts$/m);
  for (const command of ['git reset --hard', 'git submodule update'])
    expect((await friedrich.run(command)).denial, command).toBeUndefined();
  expect(readFileSync(`${world.project}/sub/lib.ts`, 'utf8')).toBe('by Hans\n');
});
