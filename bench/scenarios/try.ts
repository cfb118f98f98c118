import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { figure } from '../../src/base/text.js';
import type { World } from '../../test/support/world.js';
import { editOf, workingSession } from '../support/hooks.js';
import { compare, seconds } from '../support/measure.js';
import { largeRepository, sourceFile } from '../support/repository.js';
import { atMost, inWorld, type Row, type Scenario } from '../support/scenario.js';

const FILES = 10_000;
const ROUNDS = 5;

/** Hans and Friedrich each have a line in one file. Our time includes removing the copy, and git's does not. */
async function amongManyFiles(world: World): Promise<Row[]> {
  largeRepository(world, FILES);
  for (const text of ['// By Hans\n// 0\n', '// By Hans\n// 0\n// By Friedrich\n']) {
    const session = await workingSession(world);
    await session.toolHook('PreToolUse', editOf(sourceFile(world, 0)));
    writeFileSync(sourceFile(world, 0), text);
    await session.toolHook('PostToolBatch');
  }
  const folder = join(world.root, 'worktree');
  async function allowance(): Promise<number> {
    const git = await seconds(async () => world.git(world.project, 'worktree', 'add', '--detach', folder));
    world.git(world.project, 'worktree', 'remove', folder);
    return 2.5 * git + (await seconds(() => world.cli(['--version'])));
  }
  const ours = () => seconds(() => world.cli(['try', '--agent', 'Hans', '--', 'true']));
  const { b, ratio } = await compare(ROUNDS, allowance, ours);
  const what = `${figure(FILES)} files: \`try -- true\` (${b.toFixed(2)} s), against 2.5 \`git worktree add\` and the program's start`;
  return [atMost(what, ratio, 1)];
}

export const trial: Scenario = {
  name: 'try',
  about: "a scratch copy with one author's work, and no dependencies",
  run: () => inWorld(amongManyFiles),
};
