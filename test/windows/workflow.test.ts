import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { program } from '../support/conda.js';

test('actionlint accepts the workflow', () => {
  const { status, stdout, stderr } = spawnSync(program('actionlint'), ['.github/workflows/ci.yml'], {
    encoding: 'utf8',
  });
  expect(status, stdout + stderr).toBe(0);
});
