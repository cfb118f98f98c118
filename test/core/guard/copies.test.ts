import { existsSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { allCopies, pruneCopies } from '../../../src/core/guard/copies.js';
import { test } from '../../support/test.js';
import { sharedCheckout, shell, worker } from '../../support/work.js';

const text = (world, name) => readFileSync(`${world.project}/${name}`, 'utf8');
const commandIn = (notice) => /agent-messaging restore .*/.exec(notice)[0];
const WIPE = 'git reset -q --hard; git clean -qfd';

test('work that a script removes is reported once, and the command in the notice gives back the exact bytes', async ({
  live,
  world,
}) => {
  const { hans, friedrich } = await sharedCheckout(live);
  const [odd, bytes] = ["-it's a\n$name*.bin", Buffer.from([0, 255, 13, 10, 200])];
  await hans.edit(odd, bytes);
  expect((await friedrich.script(WIPE)).told).toBe('');
  const notice = await hans.news();
  expect(notice).toMatch(/Your uncommitted work in .*a\.ts, new\.ts was removed/);
  expect(await hans.news()).toBe('');
  expect((await hans.run(commandIn(notice))).told).toBe('');
  expect(text(world, 'a.ts')).toBe('by Hans\n');
  expect(readFileSync(`${world.project}/${odd}`)).toEqual(bytes);
  await friedrich.script(WIPE);
  expect(await hans.news()).toContain('was removed');
});

test.for([
  ['its own script changes it', ({ hans }) => hans.script('echo more >> a.ts; rm new.ts')],
  ['it discards it itself', ({ hans }) => hans.script(WIPE)],
  [
    'it commits, and a peer then changes the file',
    async ({ hans, friedrich }) =>
      [await hans.script('git add -A; git commit -qm x'), await friedrich.edit('a.ts', 'later')][0],
  ],
  [
    'the person commits, and then changes the file',
    (_, world) => void shell(world, 'git add -A; git commit -qm x; echo later > a.ts'),
  ],
  [
    'the person commits it on another branch',
    (_, world) => void shell(world, 'git switch -qc x; git add -A; git commit -qm x; git switch -q main'),
  ],
  ['it is stashed and put back', ({ friedrich }) => friedrich.script('git stash -uq; git stash pop -q')],
])('an agent is told nothing when %s', async ([, act], { live, world }) => {
  const agents = await sharedCheckout(live);
  expect((await act(agents, world))?.told ?? '').toBe('');
  expect(await agents.hans.news()).toBe('');
});

test('an agent that is alone is told nothing, but has its copies', async ({ live, world }) => {
  const hans = await worker(live, { cwd: world.repository() });
  await hans.edit('a.ts', 'mine');
  shell(world, WIPE);
  expect(await hans.news()).toBe('');
  await world.cli(['restore', '--agent', 'hans']);
  expect(text(world, 'a.ts')).toBe('mine');
});

test('an edit by a peer is reported with its name, and a change of unknown origin with none', async ({
  live,
  world,
}) => {
  const { hans, friedrich } = await sharedCheckout(live);
  await friedrich.edit('a.ts', 'by Friedrich');
  shell(world, 'echo more >> new.ts');
  expect(await hans.news()).toMatch(
    /Friedrich has since edited a\.ts.*\nYour uncommitted work in new\.ts was changed, by something/s,
  );
  expect(await world.cli(['restore', 'a.ts'])).toContain('There is a different copy by Hans');
});

test.for([
  ['command', (hans) => hans.script('true')],
  ['edit of that file', (hans) => hans.edit('a.ts', 'again')],
])(
  "a loss just before the agent's own %s is still reported, with the copy that was lost",
  async ([, act], { live, world }) => {
    const { hans } = await sharedCheckout(live);
    shell(world, 'git checkout -q a.ts');
    shell(world, commandIn((await act(hans)).told));
    expect(text(world, 'a.ts')).toBe('by Hans\n');
  },
);

test('work that vanishes while both run a command is reported, and so is work that a peer removed before it left', async ({
  live,
}) => {
  const { hans, friedrich } = await sharedCheckout(live);
  await hans.hook('PreToolUse', { tool_name: 'Bash', tool_input: { command: 'npm test' } });
  await friedrich.script('rm new.ts');
  expect(await hans.news()).toContain('new.ts was removed');
  await friedrich.script(WIPE);
  await friedrich.hook('SessionEnd');
  expect(await hans.news()).toContain('a.ts was removed');
});

test('what a script makes under a claim is saved too', async ({ live, world }) => {
  const { hans, friedrich } = await sharedCheckout(live);
  await (await hans.connect()).call('claim', { resources: ['gen/'] });
  await hans.script('mkdir gen; echo made > gen/x.ts');
  await friedrich.script('rm -r gen');
  shell(world, commandIn(await hans.news()));
  expect(text(world, 'gen/x.ts')).toBe('made\n');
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
  expect(await world.cli(['restore', '--agent', 'Hans'])).toMatch(/^Restored b\.ts[^\n]*\n$/);
});

test.for([
  ['has no copy', ['a.ts', 'b.ts'], /There is no copy of .*b\.ts/, () => {}],
  ['has none by a mistyped agent', ['--agent', 'Hnas', 'a.ts'], /by Hnas\.\sThere are copies by Hans\./, () => {}],
  ['is one of all by a mistyped agent', ['--agent', 'Hnas'], /by Hnas in .*\sThere are copies by Hans\./, () => {}],
  ['lies outside', ['a.ts', '../home/x'], /lies outside the checkout/, () => {}],
  [
    'is behind a link',
    ['a.ts', 'dir/c.ts'],
    /lies outside the checkout/,
    (world) => symlinkSync(world.home, `${world.project}/dir`),
  ],
  [
    'is behind a link, for all of an agent',
    ['--agent', 'Hans'],
    /behind a link/,
    (world) => symlinkSync(world.home, `${world.project}/dir`),
  ],
  [
    'is a link',
    ['a.ts', 'new.ts'],
    /is a link/,
    (world) => symlinkSync(`${world.home}/c.ts`, `${world.project}/new.ts`),
  ],
])('restore refuses a file that %s, and changes nothing', async ([, args, why, prepare], { live, world }) => {
  const { hans } = await sharedCheckout(live);
  await hans.edit('dir/c.ts', 'c');
  shell(world, WIPE);
  prepare(world);
  expect(await world.run(['restore', ...args])).toMatchObject({ code: 1, stderr: expect.stringMatching(why) });
  expect(text(world, 'a.ts')).toBe('committed\n');
  expect(existsSync(`${world.home}/c.ts`)).toBe(false);
});

test('where nothing can be saved, restore replaces only what git can give back', async ({ live, world }) => {
  await sharedCheckout(live);
  writeFileSync(`${world.store}/config.json`, '{"saveCopies": false}');
  shell(world, 'git checkout -q a.ts; echo precious > new.ts');
  await world.cli(['restore', 'a.ts']);
  expect((await world.run(['restore', 'new.ts'])).stderr).toContain('no copy of them can be saved');
  expect(text(world, 'new.ts')).toBe('precious\n');
});

test('ignored and large files get no copy, copies are private, and forget deletes them', async ({ live, world }) => {
  const { hans } = await sharedCheckout(live);
  await hans.edit('debug.log', 'x');
  await hans.edit('big.bin', Buffer.alloc(2 * 1024 * 1024 + 1));
  const copies = allCopies(world.store);
  expect(copies.map(({ path }) => path).sort()).toEqual([`${world.project}/a.ts`, `${world.project}/new.ts`]);
  for (const { file } of copies) expect(statSync(file).mode & 0o077).toBe(0);
  await world.cli(['forget', '--yes']);
  expect(allCopies(world.store)).toEqual([]);
});

test('the oldest copies go first, past the size limit or 7 days', async ({ live, world }) => {
  await sharedCheckout(live);
  pruneCopies(world.store, Date.now(), 15);
  expect(allCopies(world.store)).toMatchObject([{ path: `${world.project}/new.ts` }]);
  pruneCopies(world.store, Date.now() + 8 * 24 * 3600_000);
  expect(allCopies(world.store)).toEqual([]);
});

test.for([
  ['turned off', (world) => writeFileSync(`${world.store}/config.json`, '{"saveCopies": false}')],
  ['impossible to write', (world) => writeFileSync(`${world.store}/copies`, '')],
])('with copies %s, agents go on and a loss is still reported', async ([, prepare], { live, world }) => {
  world.folder('home', '.agent-messaging');
  prepare(world);
  const { hans, friedrich } = await sharedCheckout(live);
  await friedrich.script(WIPE);
  expect(await hans.news()).toMatch(/was removed.*No copy is saved/);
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

test('work that the person removes while its agent runs a command keeps its copies', async ({ live, world }) => {
  const { hans } = await sharedCheckout(live);
  await hans.hook('PreToolUse', { tool_name: 'Bash', tool_input: { command: 'npm test' } });
  shell(world, WIPE);
  await hans.news();
  await world.cli(['restore', '--agent', 'Hans']);
  expect([text(world, 'a.ts'), text(world, 'new.ts')]).toEqual(['by Hans\n', 'new by Hans\n']);
});

test("a forced command does not save another's content as the owner's", async ({ live, world }) => {
  const { hans, friedrich } = await sharedCheckout(live);
  await friedrich.script('echo junk > a.ts');
  await friedrich.run('AGENT_MESSAGING_FORCE=1 git checkout a.ts');
  await hans.run(commandIn(await hans.news()));
  expect(text(world, 'a.ts')).toBe('by Hans\n');
  expect(await world.cli(['restore', '--print', '--agent', 'replaced', 'a.ts'])).toContain('junk');
});

test('restore --agent does not undo what the agent removed or renamed itself', async ({ live, world }) => {
  const { hans } = await sharedCheckout(live);
  await hans.edit('b.ts', 'by Hans\n');
  await hans.run('rm b.ts; mv a.ts z.ts');
  await world.cli(['restore', '--agent', 'Hans']);
  expect(['a.ts', 'b.ts', 'z.ts'].map((name) => existsSync(`${world.project}/${name}`))).toEqual([false, false, true]);
});

test('restore changes nothing when a file stands where a folder was', async ({ live, world }) => {
  const { hans } = await sharedCheckout(live);
  await hans.edit('src/deep/c.ts', 'c');
  shell(world, 'git checkout a.ts; rm -r src; echo x > src');
  expect((await world.run(['restore', 'a.ts', 'src/deep/c.ts'])).stderr).toContain('src is not a folder');
  expect(text(world, 'a.ts')).toBe('committed\n');
  expect(await world.cli(['restore', '--list', '--agent', 'Hanz'])).toContain('No copy matches');
});
