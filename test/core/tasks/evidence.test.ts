import { expect } from 'vitest';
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
