import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { startSession } from '../../support/session.js';
import { sqliteTest, test } from '../../support/test.js';
import { follow, sharedCheckout, textOf as text, worker } from '../../support/work.js';

const offerIn = (denial) => /^(?:For your own|Work in a worktree)[^:]*: (.*)/m.exec(denial)[1];
const setGuard = (world, guard) => writeFileSync(`${world.store}/config.json`, JSON.stringify({ guard }));

test.for([
  ['claude', 'Bash'],
  ['codex', 'Bash'],
  ['gemini', 'run_shell_command'],
  ['opencode', 'bash'],
  ['cursor', 'Shell'],
])("%s is denied a reset over a peer's work", async ([client, tool_name], { live }) => {
  await sharedCheckout(live);
  const session = await live.startSession(client);
  const { json } = await session.hook('PreToolUse', { tool_name, tool_input: { command: 'git reset --hard' } });
  expect(JSON.stringify(json)).toMatch(/den(y|ial).*Hans: a\.ts.*AGENT_MESSAGING_FORCE=1/);
});

test("the offered command does the same for the agent's own files", async ({ live, world }) => {
  const { friedrich } = await sharedCheckout(live);
  await friedrich.edit('b.ts', 'by Friedrich');
  const offer = offerIn((await friedrich.run('git reset --hard')).denial);
  expect(await friedrich.run(offer)).toEqual({ told: '' });
  expect(text(world, 'b.ts')).toBe('committed\n');
  expect(text(world, 'a.ts')).toBe('by Hans\n');
});

test('a file that two agents share is staged and discarded by neither', async ({ live }) => {
  const { hans, friedrich } = await sharedCheckout(live);
  await friedrich.run('echo more >> a.ts');
  expect((await hans.run('git checkout -- a.ts')).denial).toContain('Friedrich: a.ts');
  expect((await friedrich.run('git add a.ts')).denial).toMatch(/Hans: a\.ts\nYour own lines are in a\.ts too/);
});

test('a claim makes uncommitted files work, and stops writes through the shell', async ({ live, world }) => {
  const { friedrich } = await sharedCheckout(live);
  await (await live.agent()).call('claim', { resources: ['b.ts'] });
  expect((await friedrich.run('sed -i s/c/d/ b.ts')).denial).toMatch(/Karl has claimed b\.ts.*send_message/s);
  writeFileSync(`${world.project}/b.ts`, 'by Karl');
  expect((await friedrich.run('git commit b.ts -m x')).denial).toContain('Karl: b.ts');
});

test("a peer's stash cannot be taken from any worktree, and the denial names the agent's own", async ({
  live,
  world,
}) => {
  const { hans } = await sharedCheckout(live);
  const karl = await worker(live, { cwd: world.worktree('ui') });
  await karl.edit('a.ts', 'by Karl');
  await karl.run('git stash');
  await hans.run('git stash -u');
  const { denial } = await karl.run('git stash pop');
  expect(denial).toContain('Hans: ');
  await karl.run(offerIn(denial));
  expect(readFileSync(`${karl.cwd}/a.ts`, 'utf8')).toBe('by Karl');
  expect((await hans.run('git stash pop')).denial).toBeUndefined();
});

test.for([
  ['forced', 'deny', 'AGENT_MESSAGING_FORCE=1 git reset --hard'],
  ['only warned of', 'warn', 'git reset --hard'],
])(
  'a command that is %s runs, after a copy, and the owner is told once',
  async ([, guard, command], { live, world }) => {
    const { hans, friedrich } = await sharedCheckout(live);
    setGuard(world, guard);
    expect((await friedrich.run(command)).told).toContain('was let through');
    const notice = await hans.news();
    expect(notice.match(/Friedrich/g)).toHaveLength(1);
    follow(world, notice);
    expect(text(world, 'a.ts')).toBe('by Hans\n');
    expect(await hans.news()).toBe('');
  },
);

test('with the guard off nothing is denied, and the loss is still reported', async ({ live, world }) => {
  const { hans, friedrich } = await sharedCheckout(live);
  setGuard(world, 'off');
  expect(await friedrich.run('git reset --hard')).toEqual({ told: '' });
  expect(await hans.news()).toContain('a.ts was removed');
});

test('an agent that is alone is never denied or told anything', async ({ live, world }) => {
  const hans = await worker(live, { cwd: world.repository() });
  for (const command of [
    'git add -A',
    'git commit -am x',
    'git stash -u',
    'git stash pop',
    'git switch -c x',
    'git clean -fd',
    'git reset --hard',
  ]) {
    expect(await hans.edit(`${command}.ts`, 'x')).toEqual({ told: '' });
    expect(await hans.run(command)).toEqual({ told: '' });
  }
});

sqliteTest('a command that only reads opens no store and starts no git', async ({ world }) => {
  world.repository();
  const bin = world.folder('bin');
  writeFileSync(`${bin}/git`, `#!/bin/sh\n: > ${world.root}/git-ran\n`, { mode: 0o755 });
  const session = await startSession(world, 'claude');
  session.env = { ...session.env, PATH: bin, AGENT_MESSAGING_HOME: `${world.root}/untouched` };
  const check = (command) => session.hook('PreToolUse', { tool_name: 'Bash', tool_input: { command } });
  await check('git status && cat a.ts | grep -n "git reset --hard" 2>/dev/null');
  expect(existsSync(`${world.root}/untouched`)).toBe(false);
  expect(existsSync(`${world.root}/git-ran`)).toBe(false);
  await check('git add -A');
  expect(existsSync(`${world.root}/git-ran`)).toBe(true);
});

test('the briefing says who shares this very checkout', async ({ live, world }) => {
  const { friedrich } = await sharedCheckout(live);
  expect(friedrich.started.context).toMatch(/commit with `.*You share this checkout with:\n- Hans/s);
  expect((await worker(live, { cwd: world.worktree('ui') })).started.context).not.toContain('share this checkout');
});

test('a denial names the files of all parts of a command, and offers each for the own files', async ({ live }) => {
  const { friedrich } = await sharedCheckout(live);
  for (const name of ['b.ts', 'mine.ts']) await friedrich.edit(name, 'by Friedrich');
  const { denial } = await friedrich.run('git reset --hard && git clean -fd');
  expect(denial).toContain('- Hans: a.ts, new.ts');
  expect(denial).toMatch(/git restore .* b\.ts && git clean .* mine\.ts/);
});

test('work that two agents share is not replaced by a redirection of either', async ({ live }) => {
  const { friedrich } = await sharedCheckout(live);
  await friedrich.run('echo more >> a.ts');
  expect((await friedrich.run('git show HEAD:a.ts > a.ts')).denial).toContain('Hans: a.ts');
});

test("git clean with two -f is denied over a peer's worktree inside the checkout", async ({ live, world }) => {
  world.git(world.repository(), 'worktree', 'add', '-q', '.wt/x');
  const [hans, friedrich] = [await worker(live, { cwd: `${world.project}/.wt/x` }), await worker(live)];
  await hans.edit('a.ts', 'by Hans');
  expect((await friedrich.run('git clean -fdx')).denial).toBeUndefined();
  expect((await friedrich.run('git clean -ffd')).denial).toContain('Hans: .wt/x/a.ts');
});

test("a commit of the index is judged by what is staged, not by a peer's later lines in the same file", async ({
  live,
}) => {
  const { hans, friedrich } = await sharedCheckout(live);
  await friedrich.edit('b.ts', 'committed\nby Friedrich\n');
  await friedrich.run('git add b.ts');
  await hans.script("sed -i '1i import cart' b.ts");
  expect((await hans.run('git commit -m Mine')).denial).toContain('Friedrich: b.ts');
  expect((await friedrich.run('git commit -am Mine')).denial).toContain('Hans');
  expect((await friedrich.run('git commit -m Mine')).denial).toBeUndefined();
});
