import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { gate } from '../../support/commit-hooks.js';
import { authors, CART, CHECK, cartWith, LOG, shop } from '../../support/scenes.js';
import { sqliteTest, test } from '../../support/test.js';
import { follow, shell, textOf, worker } from '../../support/work.js';
import { until } from '../../support/world.js';

const STRICTER = ['cart.ts', 'if (!item) throw', 'if (!item?.id) throw'];

/** Hans has added a check to cart.ts. */
async function afterCheck(live) {
  const { world } = live;
  const agents = await shop(live);
  world.git(world.project, 'config', 'user.name', 'test');
  world.git(world.project, 'config', 'user.email', 'test@example.invalid');
  await agents.hans.replace(...CHECK);
  return {
    ...agents,
    world,
    commit: (name, ...args) => world.start(['commit', '--agent', name, '-m', `By ${name}`, ...args]),
    committed: (name, revision = 'HEAD') => world.git(world.project, 'show', `${revision}:${name}`),
    /** Runs the command after that label exactly as printed, from another folder. */
    runOffer: (label, text) => shell(world, new RegExp(`${label}: (.*)`).exec(text)[1], world.root),
  };
}

const changedIn = (diff) => diff.split('\n').filter((line) => /^[-+] /.test(line));
const refusal = (text) => ({ code: 1, stderr: expect.stringContaining(text) });

test("diff shows one author's lines, and against the work that they build on", async ({ live }) => {
  const { world, friedrich } = await afterCheck(live);
  const diffOf = async (name) => changedIn(await world.cli(['diff', '--agent', name]));
  await friedrich.replace(...LOG);
  expect(await diffOf('Friedrich')).toEqual(['+  console.log("emptied by hand");']);
  await friedrich.replace(...STRICTER);
  expect(await diffOf('hans')).toEqual(['+  if (!item) throw new Error("no item");']);
  expect(await diffOf('Friedrich')).toEqual([
    '-  if (!item) throw new Error("no item");',
    '+  if (!item?.id) throw new Error("no item");',
    '+  console.log("emptied by hand");',
  ]);
});

test('probable work is committed or undone only by a command that names its files', async ({ live }) => {
  const { world, hans, commit, committed, runOffer } = await afterCheck(live);
  await hans.script('echo "// probably" >> tax.ts');
  const refused = await commit('Hans').done;
  expect(refused).toMatchObject(refusal("only probably Hans's: tax.ts"));
  expect(committed('cart.ts')).toBe(CART);
  expect(runOffer('Without them', refused.stderr).stdout).toMatch(/^Committed: [0-9a-f]{40}\n/);
  expect([committed('cart.ts'), committed('tax.ts')]).toEqual([cartWith(CHECK), 'export const rate = 19;\n']);

  await hans.replace(...LOG);
  const notUndone = await world.run(['undo', '--agent', 'Hans']);
  expect(await authors(world)).toEqual({ 'cart.ts': 'Hans', 'tax.ts': 'Hans?' });
  expect(runOffer('With them', notUndone.stderr).stdout).toMatch(/^Undone: /);
  expect(world.git(world.project, 'status', '--porcelain')).toBe('');
});

test('work waits for the work that it builds on, which cannot be undone meanwhile', async ({ live }) => {
  const { world, friedrich, commit, committed } = await afterCheck(live);
  await friedrich.replace(...STRICTER);
  const refused = await commit('Friedrich').done;
  expect(refused).toMatchObject(refusal("builds on uncommitted work: Hans's in cart.ts:2"));
  expect(refused.stderr).toMatch(/Ask Hans to commit first\. To wait for that: .* --wait 60 /);
  const waiting = commit('Friedrich', '--wait', '120');
  expect(await world.run(['undo', '--agent', 'Hans'])).toMatchObject(refusal("Friedrich's in cart.ts:2"));
  expect(waiting.child.exitCode).toBe(null);
  expect(await commit('Hans').done).toMatchObject({ code: 0 });
  expect(await waiting.done).toMatchObject({ code: 0 });
  expect([committed('cart.ts', 'HEAD~'), committed('cart.ts')]).toEqual([cartWith(CHECK), cartWith(CHECK, STRICTER)]);
});

test.for([
  [
    'is the person',
    async ({ world, friedrich }) => {
      shell(world, 'echo "export const reduced = 7;" >> tax.ts');
      await friedrich.replace('tax.ts', '= 7', '= 5');
      return 'tax.ts';
    },
  ],
  [
    'has left',
    async ({ hans, friedrich }) => {
      await friedrich.replace(...STRICTER);
      await hans.hook('SessionEnd');
      hans.host.kill();
      await until(() => hans.host.signalCode);
      return 'cart.ts';
    },
  ],
  [
    'builds on this work in turn',
    async ({ hans, friedrich }) => {
      await friedrich.replace(...STRICTER);
      await hans.replace('cart.ts', '"no item"', '"no item given"');
      return 'cart.ts';
    },
  ],
])('if the other author %s, the refusal gives the command that commits both', async ([, buildOn], { live }) => {
  const scene = await afterCheck(live);
  const { world, commit, committed, runOffer } = scene;
  const file = await buildOn(scene);
  const { stderr } = await commit('Friedrich', '--wait', '600').done;
  expect(runOffer('To commit both', stderr).stdout).toMatch(/^Committed: /);
  expect(committed(file)).toBe(textOf(world, file));
  expect(world.git(world.project, 'show', '--name-only', '--format=')).toBe(`${file}\n`);
});

test('deleting a file builds on what another had removed from it', async ({ live }) => {
  const { world, hans, friedrich, commit } = await afterCheck(live);
  await hans.replace('tax.ts', 'export const rate = 19;\n', '');
  await friedrich.script('rm tax.ts');
  expect(await commit('Friedrich', 'tax.ts').done).toMatchObject(refusal("Hans's in tax.ts"));
  expect(await world.run(['undo', '--agent', 'Hans'])).toMatchObject(refusal("Friedrich's in tax.ts"));
});

test('undo --turn takes out the last turn, and brings back what that had rewritten', async ({ live }) => {
  const { world, hans, friedrich } = await afterCheck(live);
  await hans.hook('Stop');
  await hans.hook('UserPromptSubmit', { prompt: 'Be stricter' });
  await hans.replace(...STRICTER);
  await hans.edit('new.ts', 'new\n');
  await hans.hook('Stop');
  await friedrich.replace(...LOG);
  await world.cli(['undo', '--agent', 'Hans', '--turn']);
  expect(textOf(world, 'cart.ts')).toBe(cartWith(CHECK, LOG));
  expect(await authors(world)).toEqual({ 'cart.ts': 'Friedrich Hans' });
});

test("undone work comes back by the printed command, as its author's", async ({ live }) => {
  const { world, hans, friedrich } = await afterCheck(live);
  await hans.edit('new.ts', 'new\n');
  const output = await world.cli(['undo', '--agent', 'Hans']);
  expect(output).toContain('Undone: the work of Hans in cart.ts, new.ts.');
  await friedrich.replace(...LOG);
  expect(textOf(world, 'cart.ts')).toBe(cartWith(LOG));
  expect(follow(world, output).status).toBe(0);
  expect([textOf(world, 'cart.ts'), textOf(world, 'new.ts')]).toEqual([cartWith(CHECK, LOG), 'new\n']);
  expect(await authors(world)).toEqual({ 'cart.ts': 'Friedrich Hans', 'new.ts': 'Hans' });
});

test('an unknown agent, a file without its work, and no work at all are refused by name', async ({ live }) => {
  const { world, commit, committed } = await afterCheck(live);
  expect(await commit('Hnas').done).toMatchObject(refusal('No author named "Hnas"'));
  expect(await commit('Hans', 'cart.ts', 'crat.ts').done).toMatchObject(refusal('crat.ts holds no uncommitted work'));
  expect(await world.run(['undo', '--agent', 'Hans', 'tax.ts'])).toMatchObject(refusal('tax.ts holds no uncommitted'));
  expect(await commit('Friedrich').done).toMatchObject(refusal('There is no uncommitted work of Friedrich'));
  expect([committed('cart.ts'), textOf(world, 'cart.ts')]).toEqual([CART, cartWith(CHECK)]);
});

test('a line does not build on those that a peer puts around it later', async ({ live, world }) => {
  const { hans, friedrich } = await shop(live);
  for (const setting of [
    ['user.name', 'test'],
    ['user.email', 'test@example.invalid'],
  ])
    world.git(world.project, 'config', ...setting);
  await hans.replace('tax.ts', '19;\n', '19;\nexport const reduced = 7;\n');
  await friedrich.replace(
    'tax.ts',
    'export const reduced = 7;\n',
    '// Food\nexport const reduced = 7;\nexport const none = 0;\n',
  );
  await world.cli(['commit', '--agent', 'Hans', '-m', 'Add the reduced rate']);
  expect(world.git(world.project, 'show', 'HEAD:tax.ts')).toBe('export const rate = 19;\nexport const reduced = 7;\n');
});

test('undo offers no command for probable work that another builds on', async ({ live }) => {
  const { world, friedrich } = await afterCheck(live);
  await friedrich.script('mv cart.ts basket.ts');
  expect(await world.run(['undo', '--agent', 'Friedrich'])).toMatchObject(
    refusal("builds on this: Hans's in basket.ts"),
  );
});

sqliteTest('the offers for probable work wait for the work that it builds on', async ({ live }) => {
  const { friedrich, commit } = await afterCheck(live);
  await friedrich.replace(...STRICTER);
  await friedrich.script('echo "// probably" >> tax.ts');
  const { stderr } = await commit('Friedrich', '--wait', '600').done;
  expect(stderr).toContain("Hans's in cart.ts:2.\nAsk Hans to commit first.");
  expect(stderr).toMatch(/With them: .* --wait 600 .* cart.ts tax.ts\nWithout them: .* --wait 600 .* cart.ts\n/);
});

sqliteTest('an offer for probable work names the author who has to be in the same commit', async ({ live }) => {
  const { world, hans, friedrich, commit, runOffer } = await afterCheck(live);
  await friedrich.replace(...STRICTER);
  await hans.replace('cart.ts', '"no item"', '"no item given"');
  await friedrich.script('echo "// probably" >> tax.ts');
  expect(await world.run(['undo', '--agent', 'Hans'])).toMatchObject(refusal('Each builds on the other'));
  const { stderr } = await commit('Friedrich').done;
  expect(stderr).toContain('The work of Hans has to go in the same commit.');
  expect(runOffer('Without them', stderr).stdout).toMatch(/^Committed: /);
  expect(await authors(world)).toEqual({ 'tax.ts': 'Friedrich?' });
});

sqliteTest('three whose work builds on each other in a ring are offered one commit', async ({ live }) => {
  const { world, hans, friedrich, commit } = await afterCheck(live);
  const karl = await worker(live, { env: { AGENT_MESSAGING_NAME: 'Karl' } });
  await friedrich.replace(...STRICTER);
  await karl.replace('cart.ts', '"no item"', '"no item given"');
  await hans.replace('cart.ts', 'new Error', 'new TypeError');
  const { stderr } = await commit('Friedrich').done;
  expect(await friedrich.run(/To commit all: (.*)/.exec(stderr)[1])).toEqual({ told: '' });
  expect(world.git(world.project, 'status', '--porcelain')).toBe('');
});

sqliteTest("the briefing's command commits where this program is not on the PATH", async ({ live }) => {
  const { world, hans, friedrich, committed } = await afterCheck(live);
  const command = `${/commit with `(.*)`/.exec(friedrich.started.context)[1]} --agent Hans`;
  await hans.during(command, () => spawnSync('bash', ['-c', command], { cwd: world.project, env: world.env }));
  expect(committed('cart.ts')).toBe(cartWith(CHECK));
});

sqliteTest("diff fails when git does, and git's -am is named as unknown", async ({ live }) => {
  const { world } = await afterCheck(live);
  world.git(world.project, 'config', 'diff.external', 'false');
  expect(await world.run(['diff', '--agent', 'Hans'])).toMatchObject(refusal('Git could not show the diff'));
  expect((await world.run(['commit', '-am', 'Check'])).stderr).toContain("unknown option '-am'");
  expect(await world.run(['commit'])).toMatchObject({ code: 2, stderr: expect.stringContaining('no message') });
});

sqliteTest('Ctrl-C does not end diff while git is still showing it', async ({ live }) => {
  const { world } = await afterCheck(live);
  const { task, reached, open } = gate(world);
  world.git(world.project, 'config', 'diff.external', task);
  const diff = world.start(['diff', '--agent', 'Hans']);
  await until(() => existsSync(reached));
  diff.child.kill('SIGINT');
  open();
  expect(await diff.done).toMatchObject({ code: 0 });
});
