import { spawnSync } from 'node:child_process';
import { copyFileSync, existsSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { gate } from '../../support/commit-hooks.js';
import { authors, CHECK, cartWith, LOG, losses } from '../../support/scenes.js';
import { range, sqliteTest as test } from '../../support/test.js';
import { shell, textOf, worker } from '../../support/work.js';
import { PROGRAM, until } from '../../support/world.js';
import { COMMITTED, committers } from './committers.js';

const refusal = (pattern) => ({ code: 1, stdout: '', stderr: expect.stringMatching(pattern) });

test('eight agents that commit one file at the same moment give eight commits, each with its own line', {
  timeout: 180_000,
}, async ({ live, world }) => {
  writeFileSync(
    `${world.project}/list.ts`,
    range(8)
      .map((at) => `// part ${at}\n`)
      .join(''),
  );
  const { hans, friedrich, commit, git } = await committers(live, undefined, []);
  const [sessions, names] = [
    [hans, friedrich],
    ['Hans', 'Friedrich', ...range(6).map((at) => `Agent${at}`)],
  ];
  for (const name of names.slice(2)) sessions.push(await worker(live, { env: { AGENT_MESSAGING_NAME: name } }));
  for (const [at, session] of sessions.entries())
    await session.edit('list.ts', textOf(world, 'list.ts').replace(`${at}\n`, `${at}\nadd("${names[at]}");\n`));
  const whole = textOf(world, 'list.ts');
  expect(await Promise.all(names.map((name) => commit(name)))).toMatchObject(names.map(() => COMMITTED));
  const changes = range(8).map((back) =>
    git('show', '--format=%s', `HEAD~${back}`)
      .match(/^By .*|^[+-](?![+-]).*/gm)
      .join(' '),
  );
  expect(changes.sort()).toEqual(names.map((name) => `By ${name} +add("${name}");`).sort());
  expect([textOf(world, 'list.ts'), git('status', '--porcelain')]).toEqual([whole, '']);
  expect(await losses(world)).toEqual([]);
});

test.for(['merge', 'rebase', 'cherry-pick'])('during a %s nothing is committed', async (what, { live, world }) => {
  const { commit, state, hans } = await committers(live, undefined, []);
  shell(
    world,
    `git checkout -qb other; echo 7 > tax.ts; git commit -qam Seven; git checkout -q main; echo 9 > tax.ts; git commit -qam Nine; git ${what} other`,
  );
  await hans.edit('cart.ts', cartWith(CHECK));
  const before = state();
  expect(await commit('Hans')).toMatchObject(refusal(`A ${what} is in progress`));
  expect(state()).toEqual(before);
});

test("a failing hook's output is shown, and nothing is changed or left behind", async ({ live, world }) => {
  const { commit, hook, state } = await committers(live);
  hook('pre-commit', 'echo "2 tests failed"; exit 1');
  const before = state();
  expect(await commit('Hans')).toMatchObject(refusal(/2 tests failed.*hook.*Nothing was changed/s));
  expect(state()).toEqual(before);
  expect(readdirSync(world.folder('temporary'))).toEqual([]);
});

test.for(['index.lock', 'refs/heads/main.lock'])(
  'while %s exists nothing is changed, and the refusal names it',
  async (name, { live, world }) => {
    const { commit, state } = await committers(live);
    const [before, lock] = [state(), `${world.project}/.git/${name}`];
    writeFileSync(lock, '');
    expect(await commit('Hans')).toMatchObject(refusal(name));
    expect(state()).toEqual(before);
    rmSync(lock);
    expect(await commit('Hans')).toMatchObject(COMMITTED);
  },
);

test('if HEAD moves while the hooks run, the commit comes after the new one and keeps its changes', async ({
  live,
  world,
}) => {
  const { commit, git, hook } = await committers(live);
  const { task, reached, open } = gate(world);
  hook('pre-commit', task);
  const done = commit('Hans');
  await until(() => existsSync(reached));
  writeFileSync(`${world.project}/tax.ts`, 'export const rate = 7;\n');
  git('commit', '--no-verify', '-m', 'Lower the rate', 'tax.ts');
  open();
  expect(await done).toMatchObject(COMMITTED);
  expect(git('log', '-2', '--format=%s', '--name-only')).toBe('By Hans\n\ncart.ts\nLower the rate\n\ntax.ts\n');
  expect([git('show', 'HEAD:cart.ts'), git('status', '--porcelain')]).toEqual([cartWith(CHECK), ' M cart.ts\n']);
});

test('what another git command stages while it holds the lock stays staged', async ({ live, world }) => {
  const { commit, git } = await committers(live);
  const [index, temporary] = [`${world.project}/.git/index`, world.folder('temporary')];
  copyFileSync(index, `${index}.lock`);
  shell(world, `GIT_INDEX_FILE=${index}.lock git add cart.ts`);
  const done = commit('Hans');
  const isWaiting = () => shell(world, `ls ${temporary}/*/try-*/entries-1`).status === 0;
  await until(isWaiting, 'the commit to wait for the lock');
  renameSync(`${index}.lock`, index);
  expect(await done).toMatchObject(COMMITTED);
  expect([git('show', 'HEAD:cart.ts'), git('show', ':cart.ts')]).toEqual([cartWith(CHECK), cartWith(CHECK, LOG)]);
});

const canMount = spawnSync('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'tmpfs', '/tmp']).status === 0;

test('with a read-only .git it says to ask for approval', async ({ live, skip }) => {
  skip(!canMount);
  const { commit, state } = await committers(live);
  const before = state();
  const sandbox = ['unshare', '-rm', 'sh', '-c', 'mount --bind -o ro .git .git && exec "$@"', 'sh'];
  expect(await commit('Hans', { command: [...sandbox, process.execPath, PROGRAM] })).toMatchObject(
    refusal(/read-only.*Ask for approval/),
  );
  expect(state()).toEqual(before);
});

// Git runs `reference-transaction` in the checkout after the index has changed: before the branch moves, and after.
const inCheckoutAt = (step) => (world) => `[ "$1" = ${step} ] && [ "$(pwd -P)" = ${world.project} ]`;

test.for([
  { when: 'before the hooks have passed', name: 'pre-commit', isMade: false },
  { when: 'when the commit is only in the copy', name: 'post-commit', isMade: false },
  {
    when: 'between the index and the branch',
    name: 'reference-transaction',
    only: inCheckoutAt('prepared'),
    isMade: true,
  },
  {
    when: 'when the branch has just moved',
    name: 'reference-transaction',
    only: inCheckoutAt('committed'),
    isMade: true,
  },
])(
  'killed $when, it leaves all of the commit or none, and the next one clears up',
  async ({ name, only, isMade }, { live, world }) => {
    const { start, commit, git, hook, state } = await committers(live);
    const { task, reached, open } = gate(world);
    hook(name, `if ${only?.(world) ?? 'true'}; then ${task}; fi`);
    const before = state();
    const { child, done } = start('Hans');
    await until(() => existsSync(reached));
    child.kill('SIGKILL');
    await until(() => child.signalCode);
    open();
    await done;
    if (isMade) {
      await until(() => state().refs !== before.refs, 'the branch to move');
      expect(git('show', 'HEAD:cart.ts')).toBe(cartWith(CHECK));
      expect(state()).toMatchObject({ status: ' M cart.ts\n', cart: before.cart });
    } else expect(state()).toEqual(before);
    expect(readdirSync(world.folder('temporary'))).toHaveLength(1);

    expect(await commit('Friedrich')).toMatchObject(COMMITTED);
    expect(git('show', 'HEAD:cart.ts')).toBe(isMade ? cartWith(CHECK, LOG) : cartWith(LOG));
    expect(await authors(world)).toEqual(isMade ? {} : { 'cart.ts': 'Hans' });
    expect(await losses(world)).toEqual([]);
    expect(readdirSync(world.folder('temporary'))).toEqual([]);
  },
);

test("a commit that waits for another's hook says whose, and then goes on", async ({ live, world }) => {
  const { start, hook } = await committers(live);
  const { task, reached, open } = gate(world);
  hook('pre-commit', task);
  const first = start('Hans');
  await until(() => existsSync(reached));
  const second = start('Friedrich');
  let said = '';
  second.child.stderr.on('data', (chunk) => {
    said += chunk;
  });
  await until(() => said.includes('\n'));
  expect(said).toContain(`Waiting for a commit or undo that Human is running (process ${first.child.pid}).`);
  open();
  expect(await Promise.all([first.done, second.done])).toMatchObject([COMMITTED, COMMITTED]);
});
