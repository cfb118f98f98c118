import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { gate, repositoryWithHooks } from '../../support/commit-hooks.js';
import { authors, CHECK, cartWith, LOG, losses } from '../../support/scenes.js';
import { sqliteTest as test } from '../../support/test.js';
import { opaque, textOf } from '../../support/work.js';
import { until } from '../../support/world.js';
import { COMMITTED, committers } from './committers.js';

const SLOW = { timeout: 120_000 };
const UNTIDY_CHECK = [CHECK[0], CHECK[1], "  if(!item)   throw new Error('no item')\n  return [..."];
const UNTIDY_LOG = [LOG[0], LOG[1], "  console.log( 'emptied by hand' )\n  return [];"];

/** Both have written untidy lines. The hooks note all that they can see, and run prettier. */
async function withPrettier(live, runner) {
  const { world } = live;
  const tasks = [opaque(world, `(cat *.ts; git stash list -p) >> ${world.root}/seen`), 'prettier --write'];
  const scene = await committers(live, () => repositoryWithHooks(world, runner, tasks), [UNTIDY_CHECK, UNTIDY_LOG]);
  await scene.friedrich.edit('draft.ts', 'const  draft = "by hand"\n');
  return scene;
}

async function expectOnlyHansTidied(world, git) {
  expect(git('show', 'HEAD:cart.ts')).toBe(cartWith(CHECK));
  expect(textOf(world, 'cart.ts')).toBe(cartWith(CHECK, UNTIDY_LOG));
  expect(git('status', '--porcelain')).toBe(' M cart.ts\n?? draft.ts\n');
  expect(git('stash', 'list')).toBe('');
  expect(textOf(world, '../seen')).toContain('no item');
  expect(textOf(world, '../seen')).not.toContain('by hand');
  expect(await authors(world)).toEqual({ 'cart.ts': 'Friedrich', 'draft.ts': 'Friedrich' });
  expect(await losses(world)).toEqual([]);
}

test(
  "husky with lint-staged tidies the author's lines in the commit and the file, and sees no others",
  SLOW,
  async ({ live, world }) => {
    const { commit, git } = await withPrettier(live, 'lint-staged');
    expect(await commit('Hans')).toMatchObject(COMMITTED);
    await expectOnlyHansTidied(world, git);
  },
);

test(
  'what pre-commit mends before it fails is in the file, so that committing again works',
  SLOW,
  async ({ live, world }) => {
    const { commit, git, state } = await withPrettier(live, 'pre-commit');
    const before = state();
    const { code, stderr } = await commit('Hans');
    expect(stderr).toMatch(/files were modified by this hook.*Nothing was committed.*is now in cart\.ts/s);
    expect(code).toBe(1);
    expect(state()).toEqual({ ...before, cart: cartWith(CHECK, UNTIDY_LOG) });
    expect(await commit('Hans')).toMatchObject(COMMITTED);
    await expectOnlyHansTidied(world, git);
  },
);

test("a failing hook's change of words is the author's, whoever runs the command", async ({ live, world }) => {
  const { commit, git, hook } = await committers(live);
  hook(
    'pre-commit',
    `grep -q Licence cart.ts || { { echo '// Licence'; sed 's/no item/none/' cart.ts; } > new; mv new cart.ts; exit 1; }`,
  );
  expect((await commit('Hans')).code).toBe(1);
  expect(await commit('Hans')).toMatchObject(COMMITTED);
  expect(git('show', 'HEAD:cart.ts')).toBe(`// Licence\n${cartWith(CHECK).replace('no item', 'none')}`);
  expect(await authors(world)).toEqual({ 'cart.ts': 'Friedrich' });
  expect(await losses(world)).toEqual([]);
});

test('a mend of a line that another has changed is left out, and the refusal says so', async ({ live }) => {
  const { commit, hook, state } = await committers(live, undefined, [CHECK, ['cart.ts', 'items.length', 'sum(items)']]);
  hook('pre-commit', `sed 's/items.length/items.size/' cart.ts > new; mv new cart.ts; exit 1`);
  const before = state();
  expect((await commit('Hans')).stderr).toMatch(/Nothing was changed.*cart\.ts could not be put in your files/);
  expect(state()).toEqual(before);
});

test('a binary file that a hook changes, and one that it makes, are in the commit and the checkout', async ({
  live,
  world,
}) => {
  const { commit, git, hook, hans } = await committers(live);
  await hans.edit('logo.png', 'large\0image');
  git('add', 'logo.png');
  hook('pre-commit', `printf 'small\\0' > logo.png; printf 'icon\\0' > icon.png; git add logo.png icon.png`);
  expect(await commit('Hans')).toMatchObject(COMMITTED);
  expect([git('show', 'HEAD:logo.png'), textOf(world, 'logo.png'), textOf(world, 'icon.png')]).toEqual([
    'small\0',
    'small\0',
    'icon\0',
  ]);
  expect(git('status', '--porcelain')).toBe(' M cart.ts\n');
});

test("another's staged line stays staged beside what a hook has changed", async ({ live, world }) => {
  const { commit, git, hook } = await committers(live, undefined, [UNTIDY_CHECK, LOG]);
  git('add', 'cart.ts');
  writeFileSync(`${world.root}/tidy`, cartWith(CHECK));
  hook('pre-commit', `cp ${world.root}/tidy cart.ts; git add cart.ts`);
  expect(await commit('Hans')).toMatchObject(COMMITTED);
  expect([git('show', 'HEAD:cart.ts'), git('show', ':cart.ts')]).toEqual([cartWith(CHECK), cartWith(CHECK, LOG)]);
  expect(git('status', '--porcelain')).toBe('M  cart.ts\n');
});

test('as with git, a change that a hook does not stage is in the file alone, which keeps its line endings', async ({
  live,
  world,
}) => {
  const { commit, git, hook } = await committers(live);
  git('config', 'core.autocrlf', 'true');
  hook('pre-commit', `sed 's/no item/none/' cart.ts > new; mv new cart.ts`);
  expect(await commit('Hans')).toMatchObject(COMMITTED);
  expect(git('show', 'HEAD:cart.ts')).toBe(cartWith(CHECK));
  expect(textOf(world, 'cart.ts')).toBe(cartWith(CHECK, LOG).replace('no item', 'none'));
});

test('a commit is signed with the ssh key, with and without hooks, and not made if the key is missing', async ({
  live,
  world,
}) => {
  const { commit, git, hook, state } = await committers(live);
  const key = `${world.home}/key`;
  const settings = {
    'gpg.format': 'ssh',
    'commit.gpgSign': 'true',
    'user.signingKey': key,
    'gpg.ssh.allowedSignersFile': `${key}.allowed`,
  };
  for (const setting of Object.entries(settings)) git('config', '--global', ...setting);
  const before = state();
  expect(await commit('Hans')).toMatchObject({ code: 1, stderr: expect.stringContaining(key) });
  expect(state()).toEqual(before);

  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  writeFileSync(`${key}.allowed`, `test@example.invalid ${readFileSync(`${key}.pub`, 'utf8')}`);
  expect(await commit('Hans')).toMatchObject(COMMITTED);
  hook('commit-msg', 'printf "\\nChecked: yes\\n" >> "$1"');
  expect(await commit('Friedrich')).toMatchObject(COMMITTED);
  expect(git('log', '-2', '--format=%G? %B')).toBe('G By Friedrich\n\nChecked: yes\n\nG By Hans\n\n');
});

test(
  'agents commit from their shells, though the hook rewraps lines that the second has changed, and neither hears of a loss',
  SLOW,
  async ({ live, world }) => {
    const wrapped = 'export const sizes = [\n  1,\n  2,\n];\n\nexport const name = "shop";\n';
    writeFileSync(`${world.project}/sizes.ts`, wrapped);
    const changes = [
      ['sizes.ts', '"shop"', "'store'"],
      ['sizes.ts', '  2,', '  3,'],
    ];
    const { git, hans, friedrich } = await committers(live, () => repositoryWithHooks(world, 'lint-staged'), changes);
    expect(await hans.run('agent-messaging commit --agent Hans -m Rename')).toEqual({ told: '' });
    expect(git('show', 'HEAD:sizes.ts')).toBe('export const sizes = [1, 2];\n\nexport const name = "store";\n');
    expect(textOf(world, 'sizes.ts')).toBe(wrapped.replace('2', '3').replace('shop', 'store'));
    expect(await authors(world)).toEqual({ 'sizes.ts': 'Friedrich' });
    expect(await friedrich.run('agent-messaging commit --agent Friedrich -m Resize')).toEqual({ told: '' });
    expect(git('show', 'HEAD:sizes.ts')).toBe('export const sizes = [1, 3];\n\nexport const name = "store";\n');
    expect(git('status', '--porcelain')).toBe('');
    expect(await losses(world)).toEqual([]);
  },
);

test('a line that another writes while the hooks run stays in the file', async ({ live, world }) => {
  const { commit, git, hook, friedrich } = await committers(live, undefined, [UNTIDY_CHECK]);
  const { task, reached, open } = gate(world);
  writeFileSync(`${world.root}/tidy`, cartWith(CHECK));
  hook('pre-commit', `${task}; cp ${world.root}/tidy cart.ts; git add cart.ts`);
  const done = commit('Hans');
  await until(() => existsSync(reached));
  await friedrich.edit('cart.ts', cartWith(UNTIDY_CHECK, LOG));
  open();
  expect(await done).toMatchObject(COMMITTED);
  expect([git('show', 'HEAD:cart.ts'), textOf(world, 'cart.ts')]).toEqual([cartWith(CHECK), cartWith(CHECK, LOG)]);
  expect(await authors(world)).toEqual({ 'cart.ts': 'Friedrich' });
});

test('the tags, notes and branches that a hook sets are in the repository', async ({ live }) => {
  const { commit, git, hook } = await committers(live);
  git('notes', 'add', '-m', 'earlier');
  git('branch', 'checked');
  hook('post-commit', 'git tag -a -m Built "größe"; git notes add -m later; git branch -f checked');
  expect(await commit('Hans')).toMatchObject(COMMITTED);
  const head = git('rev-parse', 'HEAD');
  expect([git('rev-parse', 'größe^{commit}'), git('rev-parse', 'checked')]).toEqual([head, head]);
  expect([git('notes', 'show', 'HEAD~'), git('notes', 'show')]).toEqual(['earlier\n', 'later\n']);
  expect(git('fsck', '--no-dangling')).toBe('');
});

test("a hook's tag does not replace one that was made meanwhile, and that is said", async ({ live, world }) => {
  const { commit, git, hook } = await committers(live);
  hook('post-commit', `git tag built; env -u GIT_DIR git -C ${world.project} tag built`);
  const { code, stderr } = await commit('Hans');
  expect([code, git('rev-parse', 'built')]).toEqual([0, git('rev-parse', 'HEAD~')]);
  expect(stderr).toContain("A commit hook's change of refs/tags/built was left out, since it has changed meanwhile.");
});

test("a hook's deletions and renames are carried over, and no branch is moved under a worktree", async ({
  live,
  world,
}) => {
  const { commit, git, hook } = await committers(live);
  git('tag', 'gone');
  git('branch', 'old');
  git('worktree', 'add', '-b', 'preview', `${world.root}/preview`);
  hook('post-commit', 'git tag -d gone; git branch -m old old/one; git branch -f preview');
  const { code, stderr } = await commit('Hans');
  expect([code, git('tag'), git('branch', '--list', 'old*')]).toEqual([0, '', '  old/one\n']);
  expect(git('rev-parse', 'preview')).toBe(git('rev-parse', 'HEAD~'));
  expect(stderr.match(/change of .*/g)).toEqual([
    'change of refs/heads/preview was left out, since a worktree has it checked out.',
  ]);
});
