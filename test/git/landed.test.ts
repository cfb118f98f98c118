import { basename, join } from 'node:path';
import { afterEach, expect, vi } from 'vitest';
import { findOverlaps } from '../../src/git/overlaps.js';
import { test } from '../support/test.js';
import { commit, text, worktrees, write } from '../support/worktrees.js';

afterEach(() => vi.unstubAllEnvs());

const scan = async (...tops) =>
  (await findOverlaps(tops)).map(
    ({ tops: [one, other], branch, path, conflict }) =>
      `${basename(one)} ${branch ?? basename(other)} ${path} ${conflict ? 'conflict' : 'clean'}`,
  );

/** The file `a`, with edits by line number. */
const a = (edits) => ({ a: text('a').replace(/line (\d+)/g, (line, number) => edits[number] ?? line) });

/** Each lands the two commits of `ui`. */
const LANDINGS = {
  merge: [['merge', '--no-edit', 'ui']],
  squash: [
    ['merge', '--squash', 'ui'],
    ['commit', '-m', 'Squashed'],
  ],
  'rebase or cherry-pick': [['cherry-pick', 'ui~1', 'ui']],
};

/** Main has meanwhile changed the same file elsewhere, so that no version of the branch's is ever on it. */
function landed(world, how) {
  const [ui, api] = worktrees(world);
  commit(world, ui, a({ 1: 'draft' }));
  commit(world, ui, a({ 1: 'landed' }));
  commit(world, world.project, a({ 18: 'main' }));
  for (const args of LANDINGS[how]) world.git(world.project, ...args);
  return [ui, api];
}

test.for(Object.keys(LANDINGS))('what has landed by %s is no overlap, whoever builds on it', async (how, { world }) => {
  const [ui] = landed(world, how);
  const [fresh, stacked] = [world.worktree('fresh'), world.worktree('stacked', ui)];
  commit(world, fresh, a({ 1: 'next', 18: 'main' }));
  expect(await scan(ui, fresh, world.project)).toEqual([]);
  write(stacked, a({ 1: 'stacked' }));
  expect(await scan(ui, stacked, world.project)).toEqual([]);
  expect(await scan(ui, fresh, stacked)).toEqual(['fresh stacked a conflict']);
  world.git(world.project, 'merge', 'fresh');
  expect(await scan(ui, fresh, stacked, world.project)).toEqual(['stacked main a conflict']);
});

test('of a branch that goes on after a squash, only the new work counts', async ({ world }) => {
  const [ui] = landed(world, 'squash');
  const fresh = world.worktree('fresh');
  commit(world, ui, a({ 1: 'landed', 10: 'more' }));
  write(fresh, a({ 1: 'next', 18: 'main' }));
  expect(await scan(ui, fresh)).toEqual(['ui fresh a clean']);
  write(fresh, a({ 1: 'landed', 10: 'other', 18: 'main' }));
  expect(await scan(ui, fresh)).toEqual(['ui fresh a conflict']);
});

test('a commit that was not picked still counts', async ({ world }) => {
  const [ui] = worktrees(world);
  commit(world, ui, a({ 1: 'left' }));
  commit(world, ui, a({ 1: 'left', 10: 'picked' }));
  world.git(world.project, 'cherry-pick', 'ui');
  commit(world, world.project, a({ 1: 'main', 10: 'picked' }));
  expect(await scan(ui)).toEqual(['ui main a conflict']);
});

test('new, deleted and binary files land too', async ({ world }) => {
  const [ui] = worktrees(world, { gone: text('gone'), image: '\0one' });
  commit(world, ui, { gone: null, image: '\0two', 'a new 日本語': 'one\n' });
  for (const args of LANDINGS.squash) world.git(world.project, ...args);
  commit(world, world.project, { gone: 'back\n', image: '\0three', 'a new 日本語': 'two\n' });
  expect(await scan(ui, world.project)).toEqual([]);
});

test('two branches that are behind still overlap, also in a file that main has renamed', async ({ world }) => {
  const [ui, api] = worktrees(world);
  commit(world, world.project, { ...a({ 18: 'main' }), b: null, renamed: text('b') });
  write(ui, { ...a({ 1: 'ui' }), b: text('b', 1, 'ui') });
  write(api, { ...a({ 9: 'api' }), b: text('b', 1, 'api') });
  expect(await scan(ui, api)).toEqual(['ui api b conflict', 'ui api a clean']);
});

test.for([
  ['main before master', ['master', 'main'], undefined, 'main'],
  ['master', ['master'], undefined, 'master'],
  ['init.defaultBranch before main', ['main', 'develop'], 'develop', 'develop'],
  ['main, if init.defaultBranch names no branch', ['main'], 'develop', 'main'],
  ["the main worktree's, failing all else", [], undefined, 'trunk'],
])('the default branch is %s', async ([, branches, configured, expected], { world }) => {
  const [ui] = worktrees(world);
  world.git(world.project, 'branch', '-m', 'trunk');
  commit(world, world.project, a({ 1: 'landed' }));
  for (const branch of branches) world.git(world.project, 'branch', branch);
  if (configured) world.git(ui, 'config', 'init.defaultBranch', configured);
  write(ui, a({ 1: 'ui' }));
  expect(await scan(ui)).toEqual([`ui ${expected} a conflict`]);
});

test('origin/HEAD comes first, and what has been fetched has landed', async ({ world }) => {
  worktrees(world);
  world.git(world.project, 'checkout', '-b', 'release');
  world.git(world.root, 'clone', world.project, 'clone');
  const clone = join(world.root, 'clone');
  const topic = world.worktree('topic', clone);
  write(topic, a({ 1: 'topic' }));
  commit(world, world.project, a({ 1: 'upstream' }));
  expect(await scan(topic)).toEqual([]);
  world.git(clone, 'fetch');
  expect(await scan(topic, clone)).toEqual(['topic origin/release a conflict']);
  world.git(clone, 'merge', '--ff-only');
  expect(await scan(topic, clone)).toEqual(['topic release a conflict']);
});
