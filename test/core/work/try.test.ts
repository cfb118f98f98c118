import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect } from 'vitest';
import { authors, CART, CHECK, cartWith, LOG, shop } from '../../support/scenes.js';
import { test } from '../../support/test.js';
import { shell, worker } from '../../support/work.js';
import { commit, write } from '../../support/worktrees.js';
import { PROGRAM, until } from '../../support/world.js';
import { fingerprint, trying } from './trials.js';

const refusal = (text) => ({ code: 1, stdout: '', stderr: expect.stringContaining(text) });

async function inOneFile(live, makeRepository) {
  const { world } = live;
  const agents = await shop(live, makeRepository);
  await agents.hans.replace(...CHECK);
  await agents.friedrich.replace(...LOG);
  world.env.TMPDIR = world.folder('tmp');
  return { ...agents, world, as: trying(world), copies: () => readdirSync(world.env.TMPDIR) };
}

test("the copy has HEAD and those authors' lines, and nothing is left behind", async ({ live }) => {
  const { world, as, copies } = await inOneFile(live);
  const before = fingerprint(world.project);
  const show = 'cat cart.ts; touch made; git stash -q; git tag mine';
  expect((await as(['hans'], show)).stdout).toBe(cartWith(CHECK));
  expect((await as(['Hans', 'Friedrich'], show)).stdout).toBe(cartWith(CHECK, LOG));
  expect((await as([], show)).stdout).toBe(CART);
  expect([fingerprint(world.project), copies()]).toEqual([before, []]);
});

test('it runs in the same subfolder, with the input, output and exit status', async ({ live }) => {
  const { world, hans } = await inOneFile(live);
  await hans.edit('web/page.ts', 'page\n');
  const args = ['try', '--agent', 'Hans', 'sh', '-c', 'cat - page.ts; echo "$0" >&2; exit 7', '--keep'];
  const options = { cwd: `${world.project}/web`, input: 'typed\n' };
  expect(await world.run(args, options)).toEqual({ code: 7, stdout: 'typed\npage\n', stderr: '--keep\n' });
  expect(await world.run(['try', '--base', '--', 'true'], options)).toMatchObject(refusal('web is neither in HEAD'));
});

test('paths into the checkout lead to the copy: in arguments, variables, links and settings', async ({ live }) => {
  const { project, root } = live.world;
  symlinkSync(`${project}/cart.ts`, `${project}/absolute`);
  symlinkSync('../beside', `${project}/outward`);
  symlinkSync(project, `${root}/alias`);
  const { world, as } = await inOneFile(live);
  write(project, { '.env': `FILE=${project}/cart.ts\n`, '../beside': 'beside\n' });
  Object.assign(world.env, { INIT_CWD: project, PWD: project, ALIAS: `${root}/alias` });
  const files = `${project}/cart.ts "$INIT_CWD/cart.ts" "$PWD/cart.ts" "$ALIAS/cart.ts" absolute "$FILE" outward`;
  expect((await as(['Hans'], `. ./.env; cat ${files}`)).stdout).toBe(`${cartWith(CHECK).repeat(6)}beside\n`);
});

test('ignored settings are there, and ignored build output is not', async ({ live }) => {
  const { world, as } = await inOneFile(live);
  const names = ['.env', 'config/local.json', 'cart.js', 'cart.o', 'dist/cart.js', 'a.tsbuildinfo'];
  write(world.project, Object.fromEntries(names.map((name) => [name, 'x'])));
  writeFileSync(`${world.project}/.git/info/exclude`, `${names.join('\n')}\n`);
  expect((await as(['Hans'], `ls ${names.join(' ')}`)).stdout).toBe('.env\nconfig/local.json\n');
});

test("a submodule has that author's work and no other", async ({ live }) => {
  const { world } = live;
  write(world.folder('lib'), { a: 'a\n', b: 'b\n' });
  const { hans, friedrich, as } = await inOneFile(live, () => {
    world.repository();
    const lib = world.repository(world.folder('lib'));
    world.git(world.project, '-c', 'protocol.file.allow=always', 'submodule', 'add', lib, 'lib');
    commit(world, world.project, {});
  });
  await hans.edit('lib/a', 'by Hans\n');
  await friedrich.edit('lib/b', 'by Friedrich\n');
  expect((await as(['Hans'], 'cat lib/a lib/b')).stdout).toBe('by Hans\nb\n');
});

test('bad input is refused with its cause', async ({ live }) => {
  const { world, as, friedrich, copies } = await inOneFile(live);
  expect(await as(['Hnas'], 'true')).toMatchObject(refusal('No author named "Hnas"'));
  expect(await world.run(['try', '--base', '--', 'npm test'])).toMatchObject(refusal('There is no command "npm test"'));
  for (const args of [['--base'], ['--base', '--agent', 'Hans', '--', 'true']])
    expect((await world.run(['try', ...args])).code).toBe(2);
  const inFolder = (TMPDIR) => world.run(['try', '--base', '--', 'true'], { env: { TMPDIR } });
  expect(await inFolder(world.project)).toMatchObject(refusal('is inside the checkout'));
  expect(await inFolder(`${world.root}/none`)).toMatchObject(refusal('The scratch copy could not be made'));

  await friedrich.replace('cart.ts', 'if (!item) throw', 'if (!item?.id) throw');
  const refused = await as(['Friedrich'], 'grep -c "item?.id" cart.ts');
  expect(refused).toMatchObject(refusal("left out: Hans's in cart.ts:2"));
  expect(shell(world, /together: (.*)/.exec(refused.stderr)[1], world.root).stdout).toBe('1\n');
  expect(copies()).toEqual([]);
});

const SMALL_DISK = ['-rm', 'sh', '-c', 'mount -t tmpfs -o size=1m tmpfs "$TMPDIR" && exec "$@"', 'sh'];
const canMount =
  spawnSync('unshare', [...SMALL_DISK, 'true'], { env: { ...process.env, TMPDIR: '/tmp' } }).status === 0;

test.runIf(canMount)('a full disk is named, whether the files or the dependencies fill it', async ({ world }) => {
  world.env.TMPDIR = world.folder('tmp');
  world.repository();
  const command = ['unshare', ...SMALL_DISK, process.execPath, PROGRAM];
  const run = () => world.run(['try', '--base', '--', 'echo', 'ran'], { command });
  write(world.project, { 'node_modules/large/index.js': 'x'.repeat(2_000_000) });
  expect(await run()).toMatchObject(refusal('the disk is full'));
  commit(world, world.project, { 'node_modules/large/index.js': null, large: 'x'.repeat(2_000_000) });
  expect(await run()).toMatchObject(refusal('the disk is full'));
});

test('signals reach the command, and a killed or kept copy is cleared away later', async ({ live }) => {
  const { world, as, copies } = await inOneFile(live);
  const before = fingerprint(world.project);
  async function signalled(signal, script) {
    const code = `${script}; console.log(process.pid); setInterval(() => {}, 1000)`;
    const { child, output, done } = world.start(['try', '--agent', 'Hans', '--', process.execPath, '-e', code]);
    await until(() => output.stdout);
    child.kill(signal);
    if (signal === 'SIGKILL') process.kill(Number(output.stdout), signal);
    return (await done).code ?? child.signalCode;
  }
  expect(await signalled('SIGTERM', 'process.on("SIGTERM", () => process.exit(5))')).toBe(5);
  expect([await signalled('SIGINT', ''), copies()]).toEqual(['SIGINT', []]);
  expect([await signalled('SIGKILL', ''), copies().length]).toEqual(['SIGKILL', 1]);

  const kept = /Kept for a day: (.*)/.exec((await world.run(['try', '--agent', 'Hans', '--keep', 'true'])).stderr)[1];
  await as([], 'true');
  expect([readFileSync(`${kept}/cart.ts`, 'utf8'), copies().length]).toEqual([cartWith(CHECK), 1]);
  utimesSync(dirname(dirname(kept)), 0, 0);
  await as([], 'true');
  expect([existsSync(kept), fingerprint(world.project)]).toEqual([false, before]);
});

test.runIf(process.platform === 'linux')('the command has the terminal, and gets Ctrl-C once', async ({ live }) => {
  const { world } = await inOneFile(live);
  write(world.project, {
    'count.cjs': `let count = 0;
process.on('SIGINT', () => count++ || setTimeout(() => { console.log('count', count); process.exit(3); }, 300));
console.log('terminal', process.stdout.isTTY); setInterval(() => {}, 1000);`,
  });
  const line = `exec "${process.execPath}" "${PROGRAM}" try --agent Human -- node count.cjs`;
  const command = ['script', '-qec', line, '/dev/null'];
  const { child, output, done } = world.start([], { command, input: null });
  await until(() => output.stdout.includes('terminal'));
  child.stdin.write('\x03');
  expect(await done).toMatchObject({ code: 3, stdout: expect.stringMatching(/terminal .*true.*count \S*1/s) });
});

test('the guard lets it through, and what changes meanwhile is not put down to it', async ({ live }) => {
  const { world, hans } = await inOneFile(live);
  for (const start of ['agent-messaging', `node ${PROGRAM}`]) {
    const save = () => writeFileSync(`${world.project}/tax.ts`, `// ${start}\n`);
    const { denial } = await hans.during(`${start} try -- sh -c 'git reset --hard; rm tax.ts' 2>&1 | tail`, save);
    await hans.run('make');
    expect([denial, (await authors(world))['tax.ts']]).toEqual([undefined, 'Human']);
  }
  expect((await hans.run('agent-messaging try -- true && git reset --hard')).denial).toContain('Friedrich');
});

test('branches that merge cleanly but do not work together fail, and a conflict is refused', async ({ live }) => {
  const { world } = live;
  write(world.project, { 'tax.mjs': 'export const rate = 19;\n', 'notes.txt': 'none\n' });
  world.repository();
  const [ui, api, docs] = ['ui', 'api', 'docs'].map((name) => world.worktree(name));
  const [hans, friedrich] = [await worker(live, { cwd: ui }), await worker(live, { cwd: api })];
  await hans.edit('cart.mjs', "import { rate } from './tax.mjs';\n");
  await friedrich.edit('tax.mjs', 'export const vat = 19;\n');
  commit(world, api, {});
  const [as, before] = [trying(world), fingerprint(world.project)];
  const check = 'for file in *.mjs; do node $file || exit; done; echo *.mjs';
  expect(await as(['Hans'], check)).toMatchObject({ code: 0, stdout: 'cart.mjs tax.mjs\n' });
  expect(await as(['Friedrich'], check)).toMatchObject({ code: 0, stdout: 'tax.mjs\n' });
  const broken = refusal("does not provide an export named 'rate'");
  expect(await as(['Hans', 'Friedrich'], check)).toMatchObject(broken);
  expect(await trying(world, ui)(['Hans', 'Friedrich'], check)).toMatchObject(broken);
  expect(fingerprint(world.project)).toEqual(before);

  const unhooked = await world.agent({ cwd: docs });
  write(docs, { 'notes.txt': 'without hooks\n' });
  expect((await as(['Hans', 'Friedrich', unhooked.name], 'cat notes.txt')).stdout).toBe('without hooks\n');
  await hans.edit('tax.mjs', 'export const rate = 7;\n');
  expect(await as(['Hans', 'Friedrich'], check)).toMatchObject(refusal('the work of Hans in tax.mjs'));
});

test("work in a worktree that builds on the person's there is tried with the command that is offered", async ({
  live,
}) => {
  const { world } = live;
  write(world.project, { a: 'rate = 1\n', b: 'b\n' });
  const ui = world.worktree('ui', world.repository());
  const hans = await worker(live, { cwd: ui });
  await hans.run('make');
  write(ui, { a: 'rate = 1\nvat = 2\n' });
  write(world.project, { b: 'by the person\n' });
  await hans.replace('a', 'vat = 2', 'vat = 3');
  const { stderr } = await trying(world)(['Hans'], 'cat a b');
  const followed = shell(world, /together: (.*)/.exec(stderr)[1], world.root);
  expect(followed).toMatchObject({ stderr: '', stdout: 'rate = 1\nvat = 3\nby the person\n' });
  expect((await trying(world)(['Human'], 'cat a b')).stdout).toBe('rate = 1\nby the person\n');
});

test('of an agent whose worktree is gone, the branch that it left is tried', async ({ live }) => {
  const { world } = live;
  write(world.project, { a: 'a\n' });
  const ui = world.worktree('ui', world.repository());
  const hans = await worker(live, { cwd: ui });
  commit(world, ui, { a: 'by Hans\n' });
  await hans.hook('SessionEnd');
  world.git(world.project, 'worktree', 'remove', ui);
  expect((await trying(world)(['Hans'], 'cat a')).stdout).toBe('by Hans\n');
  world.git(world.project, 'branch', '-D', 'ui');
  expect(await trying(world)(['Hans'], 'cat a')).toMatchObject(refusal('is gone'));
});

test('neither a script that spells out the checkout nor a write to a native library reaches it', async ({ world }) => {
  const { project } = world;
  const script = `cd ${project} && cat a && touch made\n`;
  write(project, { a: 'committed\n', 'check.sh': script });
  writeFileSync(`${project}/check`, script, { mode: 0o755 });
  world.repository();
  write(project, { a: 'half done\n', 'node_modules/engine/engine.node': 'x'.repeat(2_000_000) });
  const before = fingerprint(project);
  const { stdout } = await trying(world)([], 'sh check.sh; ./check; echo rebuilt > node_modules/engine/engine.node');
  expect([stdout, fingerprint(project)]).toEqual(['committed\ncommitted\n', before]);
});
