import { writeFileSync } from 'node:fs';
import { figure } from '../../src/base/text.js';
import type { World } from '../../test/support/world.js';
import { editOf, workingSession } from '../support/hooks.js';
import { compare, seconds } from '../support/measure.js';
import { largeRepository, sourceFile } from '../support/repository.js';
import { atMost, inWorld, type Row, type Scenario } from '../support/scenario.js';

const FILES = 100_000;
const ROUNDS = 7;

/** Each commit is of a file that Hans has just changed. Friedrich has a line in the one that we commit from. */
async function amongManyFiles(world: World): Promise<Row[]> {
  largeRepository(world, FILES);
  const settings = { 'user.name': 'bench', 'user.email': 'bench@example.invalid', 'gc.auto': '0' };
  for (const [name, value] of Object.entries(settings)) world.git(world.project, 'config', name, value);
  const [hans, friedrich] = [await workingSession(world), await workingSession(world)];
  let count = 0;
  async function edit(session: typeof hans, at: number, text: string): Promise<void> {
    await session.toolHook('PreToolUse', editOf(sourceFile(world, at)));
    writeFileSync(sourceFile(world, at), text);
    await session.toolHook('PostToolBatch');
  }
  await edit(friedrich, 0, '// 0\n// By Friedrich\n');
  async function allowance(): Promise<number> {
    await edit(hans, 1, `// 1\nconst count = ${++count};\n`);
    const git = await seconds(async () =>
      world.git(world.project, 'commit', '-m', 'Count', '--', sourceFile(world, 1)),
    );
    return 3 * git + (await seconds(() => world.cli(['--version'])));
  }
  async function ours(): Promise<number> {
    await edit(hans, 0, `const count = ${++count};\n// 0\n// By Friedrich\n`);
    return seconds(() => world.cli(['commit', '--agent', 'Hans', '-m', 'Count']));
  }
  const { b, ratio } = await compare(ROUNDS, allowance, ours);
  const what = `${figure(FILES)} files: \`commit\` (${b.toFixed(2)} s), against 3 \`git commit -- FILE\` and the program's start`;
  return [atMost(what, ratio, 1)];
}

export const commit: Scenario = {
  name: 'commit',
  about: "one author's commit from a shared file, with no commit hooks",
  run: () => inWorld(amongManyFiles),
};
