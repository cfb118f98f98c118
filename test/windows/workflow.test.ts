import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { program } from '../support/conda.js';

test('actionlint accepts the workflow', () => {
  const { status, stdout, stderr } = spawnSync(program('actionlint'), ['.github/workflows/ci.yml'], {
    encoding: 'utf8',
  });
  expect(status, stdout + stderr).toBe(0);
});

test('the workflow has a job for each suite of .ci/run', () => {
  const suites = /^all=\((.+)\)$/m.exec(readFileSync('.ci/run', 'utf8'))[1].split(' ');
  expect(readFileSync('.github/workflows/ci.yml', 'utf8')).toContain(`suite: [${suites.join(', ')}]`);
});
