// A repository with two linked worktrees, and files to edit in them.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { vi } from 'vitest';
import { range } from './test.js';

/** Twenty lines, of which one may be edited. */
export const text = (name, line = -1, edit = 'edited') =>
  range(20)
    .map((index) => `${name} ${index === line ? edit : `line ${index}`}\n`)
    .join('');

export function write(top, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(top, path)), { recursive: true });
    if (content === null) rmSync(join(top, path));
    else writeFileSync(join(top, path), content);
  }
}

export function commit(world, top, files) {
  write(top, files);
  world.git(top, 'add', '-A');
  world.git(top, 'commit', '-m', 'Change');
}

export function worktrees(world, files = { a: text('a'), b: text('b'), c: text('c') }) {
  vi.stubEnv('HOME', world.home);
  write(world.project, files);
  world.repository();
  return [world.worktree('ui'), world.worktree('api')];
}
