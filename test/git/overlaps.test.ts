import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterEach, expect, vi } from 'vitest';
import { findOverlaps } from '../../src/git/overlaps.js';
import { range, test } from '../support/test.js';
import { commit, text, worktrees, write } from '../support/worktrees.js';
import { until } from '../support/world.js';

const posix = process.platform !== 'win32';
afterEach(() => vi.unstubAllEnvs());

const scan = async (...tops) =>
  Object.fromEntries((await findOverlaps(tops)).map(({ path, conflict }) => [path, conflict ? 'conflict' : 'clean']));

const bytesUnder = (root) =>
  readdirSync(root, { recursive: true })
    .sort()
    .map((path) => [path, statSync(join(root, path)).isFile() && readFileSync(join(root, path), 'base64')]);

/** Puts a git on the path that first runs the script, when its arguments match the pattern. */
function wrapGit(world, pattern, script) {
  const real = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  const wrapper = `#!/bin/sh\ncase "$*" in ${pattern}) ${script};; esac\nexec "${real}" "$@"\n`;
  writeFileSync(join(world.folder('bin'), 'git'), wrapper, { mode: 0o755 });
  vi.stubEnv('PATH', `${world.folder('bin')}:${process.env.PATH}`);
}

const replaceMerge = (world, script) => wrapGit(world, '*merge-tree*', script);

test('no overlap, a clean overlap and a conflict are told apart, committed or not', async ({ world }) => {
  const [ui, api] = worktrees(world);
  commit(world, ui, { a: text('a', 1) });
  write(api, { b: text('b', 1) });
  expect(await scan(ui, api)).toEqual({});
  write(api, { a: text('a', 18) });
  expect(await findOverlaps([ui, world.project, api])).toEqual([{ tops: [ui, api], path: 'a', conflict: false }]);
  write(api, { a: text('a', 1, 'other') });
  expect(await scan(ui, api)).toEqual({ a: 'conflict' });
  world.git(api, 'add', '.');
  expect(await scan(ui, api)).toEqual({ a: 'conflict' });
  commit(world, api, {});
  expect(await scan(ui, api)).toEqual({ a: 'conflict' });
});

test('inherited, identical, undone and ignored changes are no overlap', async ({ world }) => {
  const [ui, api] = worktrees(world);
  commit(world, ui, { a: text('a', 1), '.gitignore': 'log\n', d: 'd' });
  world.git(api, 'merge', 'ui');
  commit(world, ui, { b: text('b', 1) });
  write(ui, { b: text('b'), c: text('c', 3), d: null, log: '1', new: 'same' });
  write(api, { a: text('a', 2), b: text('b', 1, 'other'), c: text('c', 3), d: null, log: '2', new: 'same' });
  expect(await scan(ui, api)).toEqual({});
});

test('additions, deletions, binary files and a file in the way of a folder conflict', async ({ world }) => {
  const [ui, api] = worktrees(world, { a: text('a'), image: `\0${text('i')}` });
  write(ui, { a: null, image: `\0${text('i', 1)}`, new: 'one', x: 'file' });
  write(api, { a: text('a', 1), image: `\0${text('i', 18)}`, new: 'two', 'x/y': 'inside' });
  expect(await scan(ui, api)).toEqual({ a: 'conflict', image: 'conflict', new: 'conflict', x: 'conflict' });
});

test('a renamed file is merged, and reported under its old name', async ({ world }) => {
  const [ui, api] = worktrees(world);
  write(ui, { a: null, a2: text('a'), b: null, b2: text('b', 1), c: null, c2: text('c') });
  write(api, { a: text('a', 1), b: text('b', 1, 'other') });
  renameSync(join(api, 'c'), join(api, 'c3'));
  expect(await scan(ui, api)).toEqual({ a: 'clean', b: 'conflict', c: 'conflict' });
});

test('attributes and line ending settings apply', async ({ world }) => {
  const [ui, api] = worktrees(world, { a: text('a'), b: text('b'), '.gitattributes': 'a merge=union\n' });
  world.git(ui, 'config', 'core.autocrlf', 'true');
  write(ui, { a: text('a', 1), b: text('b', 1).replaceAll('\n', '\r\n') });
  write(api, { a: text('a', 1, 'other'), b: text('b', 18) });
  expect(await scan(ui, api)).toEqual({ a: 'clean', b: 'clean' });
});

test('odd names are plain names', async ({ world }) => {
  const [ui, api] = worktrees(world);
  const names = ['a b', 'app/[id]/page.tsx', '-rf', '日本語', ...(posix ? ['two\nlines', ':(top)*', '"q"'] : [])];
  const all = (value) => Object.fromEntries(names.map((name) => [name, value]));
  commit(world, ui, all('one'));
  write(api, all('two'));
  expect(await scan(ui, api)).toEqual(all('conflict'));
});

test('a pair has at most 200 overlaps, conflicts first', async ({ world }) => {
  const all = (line) => Object.fromEntries(range(210).map((index) => [`f${index}`, text('f', line)]));
  const [ui, api] = worktrees(world, all(-1));
  write(ui, { ...all(1), z: 'one' });
  write(api, { ...all(18), z: 'two' });
  const overlaps = await findOverlaps([ui, api]);
  expect(overlaps).toHaveLength(200);
  expect(overlaps[0]).toMatchObject({ path: 'z', conflict: true });
});

test('a scan changes no byte, leaves no temporary file and runs nothing that is configured', async ({ world }) => {
  const [ui, api] = worktrees(world, { a: text('a'), b: text('b'), '.gitattributes': '* filter=own merge=own\n' });
  commit(world, ui, { a: text('a', 1) });
  world.git(api, 'config', 'core.splitIndex', 'true');
  world.git(api, 'update-index', '--split-index');
  write(ui, { b: text('b'), new: 'one' });
  write(api, { a: text('a', 18), new: 'two' });
  const command = `touch "${join(world.root, 'ran')}"`;
  for (const name of ['filter.own.clean', 'filter.own.process', 'merge.own.driver', 'core.fsmonitor']) {
    world.git(ui, 'config', name, command);
  }
  world.git(ui, 'config', 'filter.own.required', 'true');
  writeFileSync(join(world.folder('shop/.git/hooks'), 'post-index-change'), `#!/bin/sh\n${command}\n`, { mode: 0o755 });
  vi.stubEnv('TMPDIR', world.folder('temporary'));
  vi.stubEnv('GIT_DIR', join(world.project, '.git'));
  vi.stubEnv('GIT_INDEX_FILE', join(world.root, 'index'));
  const before = bytesUnder(world.root);
  expect(await scan(ui, api)).toEqual({ a: 'clean', new: 'conflict' });
  expect(bytesUnder(world.root)).toEqual(before);
});

test('a partial clone fetches nothing', async ({ world }) => {
  const [ui, api] = worktrees(world);
  commit(world, ui, { a: text('a', 1), b: text('b', 1) });
  commit(world, api, { a: text('a', 18) });
  commit(world, world.project, { b: text('b', 18) });
  world.git(ui, 'config', 'uploadpack.allowFilter', 'true');
  world.git(world.root, 'clone', '--filter=blob:none', pathToFileURL(world.project).href, 'partial');
  const [partial, second] = [join(world.root, 'partial'), join(world.root, 'second')];
  world.git(partial, 'worktree', 'add', second, 'ui');
  world.git(partial, 'checkout', 'api');
  const before = bytesUnder(partial);
  expect(await scan(partial, second)).toEqual({ a: 'clean' });
  expect(bytesUnder(partial)).toEqual(before);
});

test('deleted, unborn and unrelated worktrees are left out, and no git finds nothing', async ({ world }) => {
  const [ui, api] = worktrees(world);
  const [gone, unborn, unrelated] = ['gone', 'unborn', 'unrelated'].map((name) => world.worktree(name));
  world.git(unborn, 'checkout', '--orphan', 'nothing');
  world.git(unrelated, 'checkout', '--orphan', 'apart');
  commit(world, unrelated, { a: 'apart' });
  const tops = [gone, unborn, ui, unrelated, api, world.folder('ui', 'inner')];
  for (const top of tops) write(top, { a: top });
  rmSync(gone, { recursive: true });
  expect(await findOverlaps(tops)).toEqual([{ tops: [ui, api], path: 'a', conflict: true }]);
  vi.stubEnv('PATH', world.folder('empty'));
  expect(await findOverlaps(tops)).toEqual([]);
});

test.runIf(posix)('a git that cannot merge trees still finds overlaps', async ({ world }) => {
  const [ui, api] = worktrees(world);
  write(ui, { a: text('a', 1), b: null, new: 'one' });
  write(api, { a: text('a', 18), b: text('b', 1), new: 'two' });
  replaceMerge(world, 'exit 129');
  expect(await scan(ui, api)).toEqual({ a: 'clean', b: 'conflict', new: 'conflict' });
});

test.runIf(posix)('a git that cannot merge trees still leaves out what has landed', async ({ world }) => {
  const [ui, api] = worktrees(world);
  commit(world, ui, { a: text('a', 1) });
  world.git(world.project, 'merge', '--squash', 'ui');
  commit(world, world.project, { b: text('b', 1) });
  world.git(api, 'merge', 'main');
  write(api, { a: text('a', 1, 'built on') });
  write(ui, { b: null });
  replaceMerge(world, 'exit 129');
  expect(await findOverlaps([ui, api])).toEqual([{ tops: [ui, null], branch: 'main', path: 'b', conflict: true }]);
});

test.runIf(posix)('a scan whose git is stopped rejects, and cleans up', async ({ world }) => {
  const [ui, api] = worktrees(world);
  for (const top of [ui, api]) write(top, { a: top });
  replaceMerge(world, 'kill -9 $$');
  vi.stubEnv('TMPDIR', world.folder('temporary'));
  await expect(findOverlaps([ui, api])).rejects.toThrow('git merge-tree did not finish');
  expect(readdirSync(world.folder('temporary'))).toEqual([]);
});

test('new files that git can merge are no conflict', async ({ world }) => {
  const files = { '.gitattributes': 'log merge=union\n', back: text('back'), untracked: text('u'), old: text('old') };
  const [ui, api] = worktrees(world, files);
  for (const [top, line] of [
    [ui, 1],
    [api, 18],
  ]) {
    commit(world, top, { back: null, [`own${line}`]: 'own' });
    world.git(top, 'rm', '--cached', 'untracked');
    write(top, {
      log: `${line}\n`,
      back: text('back', line),
      untracked: text('u', line),
      empty: top === ui ? '' : 'full\n',
    });
  }
  const clean = { log: 'clean', back: 'clean', untracked: 'clean', empty: 'clean' };
  expect(await scan(ui, api)).toEqual(clean);
  write(ui, { old: null, renamed: text('old', 1) });
  write(api, { old: null, renamed: text('old', 18) });
  expect(await scan(ui, api)).toEqual({ ...clean, renamed: 'clean' });
});

test('each pair of many branches is compared from where those two parted', async ({ world }) => {
  const [ui, api] = worktrees(world);
  commit(world, ui, { a: text('a', 1) });
  const child = world.worktree('child', ui);
  commit(world, child, { a: text('a', 1, 'again') });
  commit(world, ui, { b: text('b', 1) });
  commit(world, api, { c: text('c', 1) });
  const both = world.worktree('both', api);
  world.git(both, 'merge', 'ui');
  commit(world, both, { c: text('c', 1, 'again') });
  commit(world, api, { b: text('b', 18) });
  const tops = [ui, api, child, both];
  const pairwise = [];
  for (const [index, top] of tops.entries()) {
    for (const other of tops.slice(index + 1)) pairwise.push(...(await findOverlaps([top, other])));
  }
  expect(pairwise).toContainEqual({ tops: [ui, api], path: 'b', conflict: false });
  expect(await findOverlaps(tops)).toEqual(pairwise);
});

test.runIf(posix)(
  'build output in many worktrees costs git work for each worktree, and hides no conflict',
  async ({ world }) => {
    const tops = [...worktrees(world), ...range(10).map((index) => world.worktree(`more${index}`))];
    for (const [index, top] of tops.entries()) {
      commit(world, top, { [`own${index}`]: 'own' });
      write(top, Object.fromEntries(range(200).map((file) => [`build/${file}.js`, `${index} ${file}`])));
    }
    const [ui, api] = tops;
    for (const top of [ui, api]) write(top, { c: text('c', 1, top), new: top });
    const log = join(world.root, 'git.log');
    wrapGit(world, '*', `echo "$*" >> "${log}"`);
    const commands = async (some) => {
      writeFileSync(log, '');
      return { overlaps: await findOverlaps(some), lines: readFileSync(log, 'utf8').trim().split('\n') };
    };
    const half = await commands(tops.slice(0, 6));
    const { overlaps, lines } = await commands(tops);
    expect(lines.length).toBeLessThanOrEqual(2 * half.lines.length);
    expect(lines.filter((line) => line.includes('merge-tree'))).toHaveLength(1);
    expect(overlaps.slice(0, 3).map(({ path }) => path)).toEqual(['c', 'new', 'build/0.js']);
    expect(overlaps).toHaveLength(66 * 10 + 2);
  },
);

/** Starts a scan in a server, and resolves when that stands still in a merge. */
async function stalledScan(world, live) {
  const tops = worktrees(world);
  for (const top of tops) write(top, { a: top });
  const [temporary, stalled] = [world.folder('temporary'), join(world.root, 'stalled')];
  const path = process.env.PATH;
  replaceMerge(world, `touch "${stalled}"; while [ -e "${stalled}" ]; do sleep 0.1; done; exit 129`);
  const env = { PATH: process.env.PATH, TMPDIR: temporary };
  vi.stubEnv('PATH', path);
  // The peer has no server, so the scan can only be the scanner's.
  await live.agent({ cwd: tops[0] });
  const scanner = await world.agent({ cwd: tops[1], env });
  await until(() => readdirSync(world.root).includes('stalled'), 'the scan to reach its merge');
  vi.stubEnv('TMPDIR', temporary);
  return { scanner, tops, folders: () => readdirSync(temporary) };
}

test.runIf(posix)('a server that exits during a scan removes its scratch folder', async ({ world, live }) => {
  const { scanner, folders } = await stalledScan(world, live);
  expect(folders()).toHaveLength(1);
  await scanner.kill('SIGTERM');
  expect(folders()).toEqual([]);
});

test.runIf(posix)(
  "a scan removes the scratch folder of a killed scan, and never a live one's",
  async ({ world, live }) => {
    const { scanner, tops, folders } = await stalledScan(world, live);
    const [inUse] = folders();
    utimesSync(join(process.env.TMPDIR, inUse), 0, 0);
    await findOverlaps(tops);
    expect(folders()).toEqual([inUse]);
    await scanner.kill('SIGKILL');
    await findOverlaps(tops);
    expect(folders()).toEqual([]);
  },
);

test('a scratch folder whose process cannot be checked is removed once it is old', async ({ world }) => {
  const folders = ['agent-messaging-scratch-new', 'agent-messaging-scratch-old', 'unrelated'];
  const [, ...old] = folders.map((name) => world.folder('temporary', name));
  for (const folder of old) utimesSync(folder, 0, 0);
  for (const name of ['TMPDIR', 'TEMP']) vi.stubEnv(name, world.folder('temporary'));
  await findOverlaps([]);
  expect(readdirSync(world.folder('temporary')).sort()).toEqual(['agent-messaging-scratch-new', 'unrelated']);
});
