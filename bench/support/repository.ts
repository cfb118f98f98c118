import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { World } from '../../test/support/world.js';

const FILES_IN_A_FOLDER = 100;

export const sourceFile = ({ project }: World, at: number): string =>
  join(project, 'src', `part${Math.floor(at / FILES_IN_A_FOLDER)}`, `file${at % FILES_IN_A_FOLDER}.ts`);

export function largeRepository(world: World, files: number): void {
  for (let at = 0; at < files; at++) {
    if (at % FILES_IN_A_FOLDER === 0) world.folder('shop', 'src', `part${at / FILES_IN_A_FOLDER}`);
    writeFileSync(sourceFile(world, at), `// ${at}\n`);
  }
  world.git(world.project, 'init');
  world.git(world.project, 'add', '.');
  world.git(world.project, '-c', 'gc.auto=0', 'commit', '--quiet', '-m', 'Start');
  // Git reads again each file that is as new as its index, until a status has written the index a second later.
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1100);
  world.git(world.project, 'status');
}
