import { expect } from 'vitest';
import { aMinutePasses } from '../../support/scenes.js';
import { test } from '../../support/test.js';
import { shell, worker } from '../../support/work.js';
import { isAlive, until } from '../../support/world.js';

async function taskWorker(sim, options) {
  const session = await worker(sim, options);
  const server = await session.connect();
  return Object.assign(session, { server, task: (action, args) => server.call('task', { action, ...args }) });
}

const evidenceOf = async (world, id) => JSON.parse(await world.cli(['task', 'list', id, '--json']))[0].evidence;
const head = (world, cwd) => shell(world, 'git rev-parse HEAD', cwd).stdout.trim();

test('done records the branch, commit and files, and a taker on another branch is told to merge', async ({
  live,
  world,
}) => {
  world.repository();
  const tree = world.worktree('schema');
  const [hans, friedrich] = [await taskWorker(live, { cwd: tree }), await taskWorker(live)];
  await hans.task('add', { title: 'Schema' });
  await hans.task('add', { title: 'API', after: [1] });
  await hans.script('echo old > before.txt && git add . && git commit -m before');
  await hans.task('take');
  await hans.script('echo new > "my schema.sql" && git add . && git commit -m schema');
  await hans.task('done');
  const commit = head(world, tree);
  expect(await evidenceOf(world, 'T1')).toEqual({
    branch: 'schema',
    commit,
    files: ['my schema.sql'],
    uncommitted: false,
    directory: tree,
  });

  expect(await friedrich.task('take')).toContain(
    `Its commit ${commit.slice(0, 10)} is not in your branch yet: merge schema first.`,
  );
  shell(world, 'git merge schema');
  expect(await friedrich.task('take', { id: 2 })).not.toContain('not in your branch');
});

test("in a shared checkout it has the holder's files, and not a peer's or the person's older ones", async ({
  live,
  world,
}) => {
  world.repository();
  shell(world, 'git pack-refs --all; touch -d yesterday notes.txt');
  const [hans, friedrich] = [await taskWorker(live), await taskWorker(live)];
  for (const title of ['Schema', 'Docs']) await hans.task('add', { title });
  await hans.task('take');
  await friedrich.task('take');
  await friedrich.edit('docs.md', 'Docs');
  await friedrich.run('git add docs.md && git commit -m docs');
  await friedrich.task('done');
  await friedrich.edit('more.md', 'More');
  await hans.edit('schema.sql', 'Schema');
  expect(await hans.task('done')).toContain('changed: schema.sql; not all of it is committed');
  expect((await evidenceOf(world, 'T2')).files).toEqual(['docs.md']);
});

test('without git, done works with no evidence', async ({ live, world }) => {
  const hans = await taskWorker(live);
  await hans.task('add', { title: 'Schema' });
  await hans.task('take');
  expect(await hans.task('done')).toBe('You are: Hans\nTask done: T1');
  expect(await evidenceOf(world, 'T1')).toBe(null);
});

test('before the first commit, it has the files and no commit', async ({ live, world }) => {
  shell(world, 'git init -b main');
  const hans = await taskWorker(live);
  await hans.task('add', { title: 'Schema' });
  await hans.task('take');
  await hans.edit('schema.sql', 'Schema');
  expect(await hans.task('done')).toContain('branch main; no commit; changed: schema.sql');
});

test('after a crash, the next taker learns who had the task and where its files are', async ({ sim, world }) => {
  world.repository();
  const tree = world.worktree('schema');
  const [hans, friedrich] = [await taskWorker(sim, { cwd: tree }), await taskWorker(sim)];
  await hans.task('add', { title: 'Schema', resources: ['*.sql'] });
  await hans.task('take');
  await hans.script('echo Half > half.sql');
  await hans.server.kill();
  hans.host.kill('SIGKILL');
  await until(() => !isAlive(hans.host.pid));
  sim.now += 180_000;
  const taken = await friedrich.task('take');
  expect(taken).toContain('Hans had it before, and left.');
  expect(taken).toContain(`Its unfinished files: ${tree}/half.sql`);
});

test('an agent that is alone is briefed on its task after compaction', async ({ sim }) => {
  const hans = await taskWorker(sim);
  await hans.task('add', { title: 'Schema' });
  await hans.task('take');
  expect((await hans.hook('SessionStart', { source: 'compact' })).context).toContain('Your task: T1 "Schema"');
});

test.for([
  ['squashed', 'git merge --squash schema && git commit -m squashed'],
  ['picked', 'git cherry-pick main..schema'],
])('work that was %s into the branch is not missed there', async ([, land], { live, world }) => {
  world.repository();
  const [hans, friedrich] = [await taskWorker(live, { cwd: world.worktree('schema') }), await taskWorker(live)];
  await hans.task('add', { title: 'Schema' });
  await hans.task('add', { title: 'API', after: [1] });
  await hans.task('take');
  await hans.script('for n in 1 2; do echo $n >> schema.sql; git add .; git commit -m $n; done');
  await hans.task('done');
  shell(world, 'echo x > other && git add other && git commit -m other && git cherry-pick schema~');
  expect(await friedrich.task('take')).toContain('not in your branch');
  expect(shell(world, `git reset --hard HEAD~ && ${land}`).status).toBe(0);
  expect(await friedrich.task('take', { id: 2 })).not.toContain('not in your branch');
});

test('what a rebase brings in is no evidence', async ({ live, world }) => {
  world.repository();
  const hans = await taskWorker(live, { cwd: world.worktree('schema') });
  await hans.script('echo x > earlier && git add . && git commit -m earlier');
  await hans.task('add', { title: 'Schema' });
  await hans.task('take');
  shell(world, 'echo x > other && git add other && git commit -m other');
  await hans.script('echo x > schema.sql && git add . && git commit -m schema && git rebase main');
  await hans.task('done');
  expect((await evidenceOf(world, 'T1')).files).toEqual(['schema.sql']);
});

/** Hans holds T1, in a checkout that he shares with Friedrich. The branch `fix` has one commit more than main. */
async function sharedTask(sim) {
  const { world } = sim;
  world.repository();
  shell(world, 'git config user.name test; git config user.email test@example.invalid');
  shell(world, 'git switch -c fix; echo x > fix.ts; git add .; git commit -m fix; git switch main');
  // The time of taking is compared with git's times. An earlier one would put that commit inside the task.
  sim.now = Date.now();
  const [hans, friedrich] = [await taskWorker(sim), await taskWorker(sim)];
  await hans.task('add', { title: 'Schema' });
  await hans.task('take');
  return { hans, friedrich };
}

test.for([
  ['git', (agent) => agent.run('git add . && git commit -m work')],
  ['our own command', (agent, name) => agent.run(`agent-messaging commit --agent ${name} -m work`)],
  ['a script', (agent) => agent.script('git add . && git commit -m work')],
])("after commits by %s, it has neither a peer's commit nor the person's file", async ([, commit], { live, world }) => {
  const { hans, friedrich } = await sharedTask(live);
  await hans.edit('schema.sql', 'Schema\n');
  await commit(hans, 'Hans');
  const own = head(world);
  await friedrich.edit('docs.md', 'Docs\n');
  await commit(friedrich, 'Friedrich');
  expect(head(world)).not.toBe(own);
  shell(world, 'echo mine > notes.txt');
  await hans.task('done');
  expect(await evidenceOf(world, 'T1')).toMatchObject({ commit: own, files: ['schema.sql'], uncommitted: false });
});

test("a task that is done with no change has neither an earlier task's commit nor older work", async ({
  live,
  world,
}) => {
  const { hans } = await sharedTask(live);
  await hans.script('echo x > schema.sql && git add . && git commit -m schema');
  await hans.edit('older.ts', 'older\n');
  expect(await hans.task('done')).toContain(`commit ${head(world).slice(0, 10)}`);
  await hans.task('add', { title: 'Review' });
  await hans.task('take');
  await hans.task('done');
  expect(await evidenceOf(world, 'T2')).toMatchObject({ commit: null, files: [], uncommitted: false });
});

test("a cherry-pick is evidence of whoever ran it, also during a peer's command", async ({ live, world }) => {
  const { hans, friedrich } = await sharedTask(live);
  await friedrich.task('add', { title: 'Test' });
  await friedrich.task('take');
  await friedrich.during('npm test', () => hans.run('git cherry-pick fix'));
  expect(await hans.task('done')).toContain(`commit ${head(world).slice(0, 10)}; changed: fix.ts`);
  expect(await friedrich.task('done')).toContain('no commit; no file changed');
});

test("the person's commits are no evidence, also during the holder's long command", async ({ live, world }) => {
  const { hans } = await sharedTask(live);
  shell(world, 'git cherry-pick fix');
  await hans.during('npm test', async () => {
    await aMinutePasses(world);
    shell(world, 'echo mine > notes.txt && git add . && git commit -m notes');
  });
  expect(await hans.task('done')).toContain('no commit; no file changed');
});

test.for([
  ['undone is no evidence', 'git reset --hard HEAD~', () => ({ commit: null, files: [] })],
  ['rebased has its new id', 'git rebase fix', (world) => ({ commit: head(world), files: ['schema.sql'] })],
  ['left on another branch names that', 'git switch fix', () => ({ branch: 'main', files: ['schema.sql'] })],
])('a commit that was %s', async ([, command, expected], { live, world }) => {
  const { hans } = await sharedTask(live);
  await hans.edit('schema.sql', 'Schema\n');
  await hans.run('git add . && git commit -m schema');
  expect((await hans.run(command)).denial).toBeUndefined();
  await hans.task('done');
  expect(await evidenceOf(world, 'T1')).toMatchObject(expected(world));
});

test('the next taker hears of the commit of a holder that was killed', async ({ sim, world }) => {
  const { hans, friedrich } = await sharedTask(sim);
  await hans.edit('schema.sql', 'Schema\n');
  await hans.run('git add . && git commit -m schema');
  const commit = head(world).slice(0, 10);
  await hans.server.kill();
  hans.host.kill('SIGKILL');
  await until(() => !isAlive(hans.host.pid));
  await friedrich.run('git cherry-pick fix');
  sim.now += 180_000;
  expect(await friedrich.task('take')).toContain(
    `Hans had it before, and left (branch main; commit ${commit}; changed: schema.sql).`,
  );
});

test('evidence outlasts a cancellation, and a later holder that did nothing', async ({ live, world }) => {
  const { hans, friedrich } = await sharedTask(live);
  await hans.edit('schema.sql', 'Schema\n');
  await world.cli(['task', 'cancel', 'T1']);
  const evidence = '(branch main; no commit; changed: schema.sql;';
  expect(await hans.task('list', { id: 1 })).toContain(`Hans had it before ${evidence}`);
  await world.cli(['task', 'drop', 'T1']);
  expect(await hans.task('take')).toContain(`Hans had it before, and the person reopened it ${evidence}`);
  await world.cli(['task', 'edit', 'T1', '--to', 'Friedrich']);
  expect(await friedrich.task('take')).toContain(`Earlier Hans worked on it ${evidence}`);
});

test('an agent without hooks has all that changed while it is alone, and with company what it claimed', async ({
  world,
}) => {
  world.repository();
  const hans = await world.agent();
  async function work(resources, command) {
    await hans.call('task', { action: 'add', title: 'Work', resources });
    await hans.call('task', { action: 'take' });
    shell(world, command);
    return hans.call('task', { action: 'done' });
  }
  expect(await work([], 'echo x > a && git add . && git commit -m a && echo x > b')).toContain(
    `commit ${head(world).slice(0, 10)}; changed: a, b; not all`,
  );
  await (await world.agent()).call('get_agent_names');
  expect(await work(['c'], 'echo x > c; echo x > d; git add d; git commit -m d')).toContain('no commit; changed: c;');
  expect(await work([], 'echo x > e')).not.toContain('Evidence');
});

test("the holder's change that the person has committed is among its files, and is not its commit", async ({
  live,
  world,
}) => {
  const { hans } = await sharedTask(live);
  await hans.edit('größe.sql', 'Schema\n');
  shell(world, 'echo mine > notes.txt && git add . && git commit -m both');
  await hans.task('done');
  expect(await evidenceOf(world, 'T1')).toMatchObject({ commit: null, files: ['größe.sql'], uncommitted: false });
});
