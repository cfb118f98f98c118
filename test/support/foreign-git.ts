import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findOnPath } from '../../src/base/programs.js';

/** Puts a `git` in the folder: the real one, which takes every repository for another user's. That needs no root. */
export function installForeignGit(folder) {
  const script = `#!/bin/sh\nGIT_TEST_ASSUME_DIFFERENT_OWNER=1 exec '${findOnPath('git')}' "$@"\n`;
  writeFileSync(join(folder, 'git'), script, { mode: 0o755 });
}

/** The variables that give git these settings, each a name and a value. */
export function numbered(...settings) {
  const pairs = settings.flatMap(([name, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, name],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  return { GIT_CONFIG_COUNT: String(settings.length), ...Object.fromEntries(pairs) };
}
