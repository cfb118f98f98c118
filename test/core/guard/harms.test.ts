// What is guarded beyond uncommitted lines, and the offers that come with a denial.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { gate, repositoryWithHooks } from '../../support/commit-hooks.js';
import { range, test } from '../../support/test.js';
import { sharedCheckout, shell, textOf, worker, writeConfig } from '../../support/work.js';
import { until } from '../../support/world.js';

/** The command is not run. */
const denialOf = async (agent, command) => (await agent.during(command, () => {})).denial;
const write = (agent, file_path, content) => agent.around('Write', { file_path, content }, () => {});

test.for([
  ['edited earlier', (hans) => hans.run('git add -A && git commit -m Login')],
  [
    'edited in the same command',
    async (hans) => {
      await hans.run('git add -A && git commit -m Earlier');
      await hans.run("python3 -c \"open('b.ts', 'w').write('new')\" && git commit -am Login");
    },
  ],
  ['committed by a script', (hans) => hans.script('git add -A && git commit -m Login')],
])("a peer's commit of what it %s cannot be amended or taken off the branch", async ([, commit], { live, world }) => {
  const { hans, friedrich } = await sharedCheckout(live);
  await commit(hans);
  const branch = world.git(world.project, 'branch', '--show-current').trim();
  for (const command of [
    'git commit --amend -m x',
    'git reset --soft HEAD~',
    'git reset --hard HEAD^',
    `git checkout -B ${branch} HEAD~`,
    'git rebase --onto HEAD~ HEAD',
  ])
    expect(await denialOf(friedrich, command), command).toMatch(/- Hans: \w{7} Login/);
  for (const command of ['git rebase HEAD~', 'git commit --allow-empty -m x && git commit --amend --allow-empty -m y'])
    expect(await denialOf(friedrich, command), command).toBeUndefined();
  expect(await denialOf(hans, 'git commit --amend -m x')).toBeUndefined();
});

test("an agent may undo its own commit, and is stopped at the peer's below it, who is told of a forced reset", async ({
  live,
}) => {
  const { hans, friedrich } = await sharedCheckout(live);
  await hans.run('git add -A && git commit -m Login');
  await friedrich.run('echo more >> b.ts && git commit -am Cart');
  expect(await denialOf(friedrich, 'git reset --hard HEAD~')).toBeUndefined();
  expect(await denialOf(friedrich, 'git reset --hard HEAD~2')).toMatch(/- Hans: \w{7} Login\n/);
  await friedrich.run('AGENT_MESSAGING_FORCE=1 git reset --hard HEAD~2');
  expect(await hans.news()).toMatch(/Friedrich was let through .* off the branch \(\w{7} Login\)/);
});

test("the person's commit of a peer's work is not the peer's", async ({ live, world }) => {
  const { friedrich } = await sharedCheckout(live);
  shell(world, 'git add -A; git commit -m Login');
  expect(await denialOf(friedrich, 'git commit --amend -m x')).toBeUndefined();
});

const hasReftable = (world) => shell(world, `git init --ref-format=reftable ${world.root}/probe`).status === 0;

test.for([
  ['merge', 'files', ['git commit -am x', 'git merge --abort', 'git reset --merge']],
  ['merge --no-commit --no-ff -Xtheirs', 'files', ['git commit -m x', 'git merge --continue', 'git merge --abort']],
  ['cherry-pick', 'reftable', ['git cherry-pick --abort']],
])(
  "a peer's %s, with refs in %s, is not concluded or aborted",
  async ([start, refs, commands], { live, world, skip }) => {
    if (refs === 'reftable' && !hasReftable(world)) skip('this git has no reftable');
    shell(
      world,
      `git init ${refs === 'reftable' ? '--ref-format=reftable' : ''}; echo 0 > a.ts; git add .; git commit -m start
     git switch -c side; echo side > a.ts; git commit -am side; git switch -; echo main > a.ts; git commit -am main`,
    );
    const [hans, friedrich] = [await worker(live), await worker(live)];
    await hans.run(`git ${start} side`);
    await friedrich.edit('mine.ts', 'by Friedrich\n');
    for (const command of commands) {
      expect(await denialOf(friedrich, command), command).toMatch(/- Hans: a\.ts\nName only/);
      expect(await denialOf(hans, command), command).toBeUndefined();
    }
  },
);

test("the stash that lint-staged keeps during a peer's commit cannot be taken from another worktree", async ({
  live,
  world,
}) => {
  const { task, reached, open } = gate(world);
  writeFileSync(`${world.project}/a.ts`, 'old\n');
  repositoryWithHooks(world, 'lint-staged', [task]);
  const [hans, friedrich] = [await worker(live), await worker(live, { cwd: world.worktree('ui') })];
  await hans.edit('a.ts', 'by Hans\n');
  await hans.run('git add a.ts');
  let denial = '';
  await hans.during('git commit -m x', async () => {
    const committed = once(
      spawn('git', ['commit', '-m', 'x'], { cwd: world.project, env: world.env, stdio: 'ignore' }),
      'exit',
    );
    await until(() => existsSync(reached));
    denial = await denialOf(friedrich, 'git stash pop').finally(open);
    await committed;
  });
  expect(denial).toContain("take another agent's stash:\n- Hans: a.ts");
});

test('a stash that a script has made is that of the agent whose work it holds', async ({ live }) => {
  const { hans, friedrich } = await sharedCheckout(live);
  await hans.script('git stash');
  expect(await denialOf(friedrich, 'git stash drop')).toContain('Hans: a.ts');
  expect(await denialOf(hans, 'git stash drop')).toBeUndefined();
});

test('a worktree is not removed while a peer is active in it, even if it is clean', async ({ live, world }) => {
  world.repository();
  const cwd = world.worktree('ui');
  const [hans, friedrich, karl] = [await worker(live, { cwd }), await worker(live), await worker(live, { cwd })];
  const exit = (action) => karl.around('ExitWorktree', { action, discard_changes: true }, () => {});
  for (const command of [`git worktree remove ${cwd}`, `git worktree remove --force ${cwd}`, `rm -rf ${cwd}`])
    expect(await denialOf(friedrich, command), command).toContain("remove another agent's worktree:\n- Hans");
  expect((await exit('remove')).denial).toMatch(/- Hans: \.\nKeep the worktree, or ask Hans with send_message\.$/);
  expect((await exit('keep')).denial).toBeUndefined();
  await hans.hook('SessionEnd');
  expect((await exit('remove')).denial).toBeUndefined();
});

test('a claimed folder is not removed although git ignores it', async ({ live, world }) => {
  const { hans, friedrich } = await sharedCheckout(live);
  shell(world, 'printf "data/\\ndist/\\n" >> .git/info/exclude; mkdir data dist; touch data/rows.csv dist/app.js');
  await (await hans.connect()).call('claim', { resources: ['data/'] });
  for (const command of ['rm -rf data', 'rm data/rows.csv', 'git clean -fdX', 'mv data old'])
    expect(await denialOf(friedrich, command), command).toContain('data/rows.csv: Hans has claimed data');
  expect(await denialOf(friedrich, 'rm -rf dist')).toBeUndefined();
});

test.for(['git clean -fdx', 'rm api/.env', 'rm -r api'])(
  'an ignored file is saved before %s, and an ignored folder is not',
  async (command, { live, world }) => {
    shell(
      world,
      'printf ".env\\ndist/\\n" > .gitignore; mkdir -p api/dist; echo KEY=1 > api/.env; touch api/a.ts api/dist/app.js',
    );
    const hans = await worker(live, { cwd: world.repository() });
    await hans.run('true; make');
    expect(await world.cli(['restore', '--list'])).not.toContain('.env');
    await hans.run(command);
    expect(existsSync(`${world.project}/api/.env`)).toBe(false);
    expect(await world.cli(['restore', '--list'])).not.toContain('app.js');
    await world.cli(['restore', 'api/.env']);
    expect(textOf(world, 'api/.env')).toBe('KEY=1\n');
  },
);

test("a command that names a peer's port is warned of, and runs", async ({ live }) => {
  const { hans, friedrich } = await sharedCheckout(live);
  await (await hans.connect()).call('claim', { resources: ['port:3000'] });
  const toldOf = async (agent, command) => (await agent.during(command, () => {})).told;
  for (const command of ['fuser -k 3000/tcp', 'kill $(lsof -ti:3000)', 'PORT=3000 npm start'])
    expect(await toldOf(friedrich, command), command).toContain('Warning: Hans has claimed port:3000');
  expect(await toldOf(friedrich, 'npm start -- --port 30001 --name v1.3000')).not.toContain('Warning');
  expect(await toldOf(hans, 'fuser -k 3000/tcp')).not.toContain('Warning');
});

test("an edit tool that would wipe a peer's lines is denied once, with those lines", async ({ live, world }) => {
  const { friedrich } = await sharedCheckout(live);
  expect((await write(friedrich, 'a.ts', 'by Hans\nand Friedrich\n')).denial).toBeUndefined();
  expect((await write(friedrich, 'a.ts', 'mine\n')).denial).toContain(
    'Hans has uncommitted work in a.ts that this would undo:\n+by Hans\n',
  );
  expect((await write(friedrich, 'a.ts', 'mine\n')).denial).toBeUndefined();
  writeFileSync(`${world.project}/b.ts`, 'by the person\n');
  expect((await write(friedrich, 'b.ts', 'mine\n')).denial).toBeUndefined();
  writeConfig(world, { guard: 'warn' });
  expect((await write(friedrich, 'new.ts', 'mine\n')).told).toContain('Warning: Hans has uncommitted work in new.ts');
});

test.for([
  ['codex', 'apply_patch', { command: '*** Begin Patch\n*** Delete File: new.ts\n*** End Patch' }],
  ['opencode', 'apply_patch', { patchText: '*** Begin Patch\n*** Add File: new.ts\n+mine\n*** End Patch' }],
  ['cursor', 'Delete', { file_path: 'new.ts' }],
])("%s's %s of a peer's whole file is denied once", async ([client, tool_name, tool_input], { live }) => {
  await sharedCheckout(live);
  const session = await live.startSession(client);
  const answer = async () => JSON.stringify((await session.hook('PreToolUse', { tool_name, tool_input })).json) ?? '';
  expect(await answer()).toMatch(/Denied once.*\+new by Hans/);
  expect(await answer()).not.toContain('Denied');
});

test('a write to the main checkout from a linked worktree is denied once', async ({ live, world }) => {
  const main = world.repository();
  const cwd = world.worktree('ui');
  const [hans, friedrich] = [await worker(live, { cwd }), await worker(live)];
  const inSubagent = { agent_id: 'one', cwd, tool_name: 'Write', tool_input: { file_path: `${main}/c.ts` } };
  for (const attempt of [
    async () => (await hans.edit(`${main}/a.ts`, 'x')).denial,
    () => denialOf(hans, `echo x > ${main}/b.ts`),
    async () => (await friedrich.hook('PreToolUse', inSubagent)).json.hookSpecificOutput?.permissionDecisionReason,
  ]) {
    expect(await attempt()).toContain(`is in the main checkout, and you work in a worktree. Your own is ${cwd}/`);
    expect(await attempt()).toBeUndefined();
  }
  expect((await hans.edit('own.ts', 'x')).denial).toBeUndefined();
});

test.for([
  ['case x in y) ls;; *) git reset --hard;; esac', true],
  ['case $(uname) in Linux) git reset --hard;; esac', true],
  ['case x in x) ls;; *) git reset --hard;; esac', false],
  ['git reset --hard\nif then', true],
  ['git reset --hard\necho "open', true],
  ['git reset --hard; if then', false],
  ['if true; then\ngit reset --hard\n', false],
  ['rm **/new.ts', true],
  ['rm **/deep.ts', true],
  ['rm **/b.ts', false],
])('%j is denied: %s', async ([command, isDenied], { live }) => {
  const { hans, friedrich } = await sharedCheckout(live);
  await hans.edit('one/two/deep.ts', 'by Hans\n');
  expect((await denialOf(friedrich, command))?.includes('- Hans: ') ?? false).toBe(isDenied);
});

test('find -delete is denied in a tree that is too large to walk', async ({ live, world }) => {
  const { friedrich } = await sharedCheckout(live);
  const folder = world.folder('shop', 'logs');
  for (const number of range(3500)) writeFileSync(`${folder}/${number}.log`, '');
  expect(await denialOf(friedrich, "find . -name '*.ts' -delete")).toContain('Hans: a.ts, new.ts');
  expect(await denialOf(friedrich, "find . -name '*.log' -delete")).toBeUndefined();
});

test.for([
  ['git checkout -b login', 'login'],
  ['git switch side', 'side'],
])('the offer for %s gives a worktree on that branch', async ([command, branch], { live, world }) => {
  const { friedrich } = await sharedCheckout(live);
  world.git(world.project, 'branch', 'side');
  await friedrich.run(/instead: (.*)/.exec(await denialOf(friedrich, command))[1]);
  expect(world.git(`${world.project}-friedrich`, 'branch', '--show-current').trim()).toBe(branch);
});

test('a reset to another commit gets no offer, since none would move the branch', async ({ live, world }) => {
  const { friedrich } = await sharedCheckout(live);
  shell(world, 'git branch ahead $(git commit-tree -p HEAD -m ahead HEAD^{tree})');
  await friedrich.edit('b.ts', 'by Friedrich\n');
  expect(await denialOf(friedrich, 'git reset --hard ahead')).toContain('- Hans: a.ts\nName only');
});
