import { execFileSync } from 'node:child_process';
import { expect } from 'vitest';
import { dismissWork, findEndangered } from '../../../src/core/views/endangered.js';
import { test } from '../../support/test.js';
import { shell, worker } from '../../support/work.js';
import { commit, text, write } from '../../support/worktrees.js';

/** Hans makes two commits in the worktree `ui`, and leaves. */
async function leftBranch(live) {
  const { world } = live;
  write(world.project, { a: text('a'), b: text('b') });
  const ui = world.worktree('ui', world.repository());
  const hans = await worker(live, { cwd: ui });
  commit(world, ui, { a: text('a', 1) });
  commit(world, ui, { a: text('a', 1, 'again'), c: 'new\n' });
  expect(await findEndangered(live.context())).toEqual([]);
  await hans.hook('SessionEnd');
  return { ui, needs: () => findEndangered(live.context()) };
}

test('status and changes show the commits of an agent that has left, until the person dismisses them', async ({
  live,
  world,
}) => {
  const { ui, needs } = await leftBranch(live);
  const words = 'branch ui with 2 commits that have not landed on main. It merges cleanly.';
  expect(await world.cli(['changes'])).toContain(`${ui} is on ${words}\n  `);
  world.git(world.project, 'worktree', 'remove', ui);
  const status = await world.cli(['status']);
  expect(status).toMatch(/Needs you:\n- Hans has been gone/);
  expect(status).toContain(words);
  expect(shell(world, /To dismiss it: (.*)/.exec(status)[1], world.root).stdout).toContain('Dismissed: ui');
  expect(await needs()).toEqual([]);
  expect((await world.run(['status', '--dismiss', 'iu'])).stderr).toContain(
    'No agent has left commits on a branch "iu"',
  );
});

test.for([
  ['a merge', 'git merge -q --no-edit ui'],
  ['a squash', 'git merge -q --squash ui && git commit -qm Squash'],
  ['a rebase', 'git cherry-pick HEAD..ui'],
])('the need goes after %s, also if the file has changed again since', async ([, land], { live, world }) => {
  const { needs } = await leftBranch(live);
  commit(world, world.project, { b: text('b', 1) });
  expect(await needs()).toMatchObject([{ kind: 'unlanded', agent: 'Hans', branch: 'ui', commits: 2, conflicts: [] }]);
  expect(shell(world, land).status).toBe(0);
  commit(world, world.project, { a: text('a', 1, 'later') });
  expect(await needs()).toEqual([]);
});

test('only what is still out is counted, a conflict is named, and the dashboard can dismiss it', async ({
  live,
  world,
}) => {
  const { needs } = await leftBranch(live);
  world.git(world.project, 'cherry-pick', '-x', 'ui~');
  commit(world, world.project, { a: text('a', 1, 'main') });
  const [need] = await needs();
  expect(need).toMatchObject({ commits: 1, conflicts: ['a'] });
  await dismissWork(live.context(), need.room, need);
  expect(await needs()).toEqual([]);
});

test('the need is hidden while an agent works on the branch, and outlasts a new session elsewhere', async ({
  live,
}) => {
  const { ui, needs } = await leftBranch(live);
  await worker(live, { env: { AGENT_MESSAGING_NAME: 'Hans' } });
  expect(await needs()).toMatchObject([{ agent: 'Hans' }]);
  await worker(live, { cwd: ui });
  expect(await needs()).toEqual([]);
});

test("the person's own branch needs them only once an agent has committed to it", async ({ live, world }) => {
  const top = world.repository();
  world.git(top, 'switch', '-c', 'mine');
  write(top, { a: 'mine\n' });
  world.git(top, 'add', 'a');
  execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.invalid', 'commit', '-m', 'Mine'], {
    cwd: top,
    env: { ...world.env, GIT_COMMITTER_DATE: '2020-01-01T00:00:00Z' },
  });
  await (await worker(live)).hook('SessionEnd');
  expect(await findEndangered(live.context())).toEqual([]);
  const agent = await worker(live);
  await agent.run('echo more >> a && git commit -qam More');
  await agent.hook('SessionEnd');
  expect(await findEndangered(live.context())).toMatchObject([{ kind: 'unlanded', branch: 'mine', commits: 2 }]);
});

test('a branch that is renamed stays on the list, and is dismissed by its new name', async ({ live, world }) => {
  const { needs } = await leftBranch(live);
  world.git(world.project, 'branch', '-m', 'ui', 'feature/cart');
  expect(await needs()).toMatchObject([{ agent: 'Hans', branch: 'feature/cart', commits: 2 }]);
  await world.cli(['status', '--dismiss', 'feature/cart']);
  expect(await needs()).toEqual([]);
});

test('commits that are on no branch are not said to be on one', async ({ live, world }) => {
  const ui = world.worktree('ui', world.repository());
  world.git(ui, 'checkout', '--detach');
  const hans = await worker(live, { cwd: ui });
  commit(world, ui, { c: 'new\n' });
  await hans.hook('SessionEnd');
  expect(await world.cli(['changes'])).toMatch(/is on detached commit \w+ with 1 commit/);
  expect(await world.cli(['status'])).toMatch(/left detached commit \w+ with 1 commit/);
});
