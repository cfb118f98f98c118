import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterEach, expect, vi } from 'vitest';
import { findOverlaps } from '../../src/git/overlaps.js';
import { range, test } from '../support/test.js';

const posix = process.platform !== 'win32';
afterEach(() => vi.unstubAllEnvs());

/** Twenty lines, of which one may be edited. */
const text = (name, line = -1, edit = 'edited') =>
  range(20)
    .map((index) => `${name} ${index === line ? edit : `line ${index}`}\n`)
    .join('');

function write(top, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(top, path)), { recursive: true });
    if (content === null) rmSync(join(top, path));
    else writeFileSync(join(top, path), content);
  }
}

function commit(world, top, files) {
  write(top, files);
  world.git(top, 'add', '-A');
  world.git(top, 'commit', '-m', 'Change');
}

function worktrees(world, files = { a: text('a'), b: text('b'), c: text('c') }) {
  vi.stubEnv('HOME', world.home);
  write(world.project, files);
  world.repository();
  return [world.worktree('ui'), world.worktree('api')];
}

const scan = async (...tops) =>
  Object.fromEntries((await findOverlaps(tops)).map(({ path, conflict }) => [path, conflict ? 'conflict' : 'clean']));

const bytesUnder = (root) =>
  readdirSync(root, { recursive: true })
    .sort()
    .map((path) => [path, statSync(join(root, path)).isFile() && readFileSync(join(root, path), 'base64')]);

/** Puts a git on the path that does something else when asked to merge. */
function replaceMerge(world, script) {
  const real = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  const wrapper = `#!/bin/sh\ncase "$*" in *merge-tree*) ${script};; esac\nexec "${real}" "$@"\n`;
  writeFileSync(join(world.folder('bin'), 'git'), wrapper, { mode: 0o755 });
  vi.stubEnv('PATH', `${world.folder('bin')}:${process.env.PATH}`);
}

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
  const [ui] = worktrees(world);
  commit(world, ui, { a: text('a', 1) });
  commit(world, world.project, { a: text('a', 18) });
  world.git(ui, 'config', 'uploadpack.allowFilter', 'true');
  world.git(world.root, 'clone', '--filter=blob:none', pathToFileURL(world.project).href, 'partial');
  const [partial, second] = [join(world.root, 'partial'), join(world.root, 'second')];
  world.git(partial, 'worktree', 'add', second, 'ui');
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

test.runIf(posix)('a scan whose git is stopped rejects, and cleans up', async ({ world }) => {
  const [ui, api] = worktrees(world);
  for (const top of [ui, api]) write(top, { a: top });
  replaceMerge(world, 'kill -9 $$');
  vi.stubEnv('TMPDIR', world.folder('temporary'));
  await expect(findOverlaps([ui, api])).rejects.toThrow('git merge-tree did not finish');
  expect(readdirSync(world.folder('temporary'))).toEqual([]);
});
