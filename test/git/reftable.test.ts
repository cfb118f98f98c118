import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { currentBranch } from '../../src/git/checkout.js';
import { test } from '../support/test.js';
import { write } from '../support/worktrees.js';

// Tables that git 2.56 wrote. Git before 2.45 cannot make them.
const TABLES = {
  main: 'UkVGVAEAEAAAAAAAAAAAAQAAAAAAAAABcgAAOAAjSEVBRAAPcmVmcy9oZWFkcy9tYWluAAAcAAFSRUZUAQAQAAAAAAAAAAABAAAAAAAAAAEAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAtr/3ig==',
  otherRef:
    'UkVGVAEAEAAAAAAAAAAAAwAAAAAAAAADcgAASQCAAXJlZnMvaGVhZHMvb3RoZXIAC05BnrpK/LfVF+h4ABVh+lG5cbYAABwAAVJFRlQBABAAAAAAAAAAAAMAAAAAAAAAAwAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAB4IIju',
  detached:
    'UkVGVAEAEAAAAAAAAAAABAAAAAAAAAAEcgAAPAAhSEVBRAALTkGeukr8t9UX6HgAFWH6UblxtgAAHAABUkVGVAEAEAAAAAAAAAAABAAAAAAAAAAEAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAJe/sLE=',
  sha256AfterOtherRef:
    'UkVGVAIAEAAAAAAAAAAAAQAAAAAAAAADczI1NnIAANMAgAFDSEVSUllfUElDS19IRUFEAnL93IcjQIoScS4l4ePnHw27zMb3XfQWc/j8jbVgL3qiACNIRUFEACRyZWZzL2hlYWRzL2EtYnJhbmNoL3dpdGgtYS1sb25nLW5hbWUAgSFyZWZzL2hlYWRzL2EtYnJhbmNoL3dpdGgtYS1sb25nLW5hbWUBcv3chyNAihJxLiXh4+cfDbvMxvdd9BZz+PyNtWAveqIAACAAAFQAAIAAA1JFRlQCABAAAAAAAAAAAAEAAAAAAAAAA3MyNTYAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA3gXo1A==',
};

function layOut(top, ...names) {
  write(join(top, '.git'), {
    HEAD: 'ref: refs/heads/.invalid\n',
    'reftable/tables.list': names.map((name) => `${name}.ref\n`).join(''),
    ...Object.fromEntries(names.map((name) => [`reftable/${name}.ref`, Buffer.from(TABLES[name], 'base64')])),
  });
}

test.for([
  [['main'], 'main'],
  [['main', 'otherRef'], 'main'],
  [['main', 'otherRef', 'detached'], '0b4e419'],
  [['sha256AfterOtherRef'], 'a-branch/with-a-long-name'],
])('a reftable of the tables %s is on %s', ([tables, branch], { world }) => {
  layOut(world.project, ...tables);
  expect(currentBranch(world.project)).toBe(branch);
});

test('a reftable whose newest table is cut short or gone shows no branch', ({ world }) => {
  layOut(world.project, 'main', 'detached');
  write(world.project, { '.git/reftable/detached.ref': Buffer.from(TABLES.detached, 'base64').subarray(0, 29) });
  expect(currentBranch(world.project)).toBeUndefined();
  rmSync(join(world.project, '.git/reftable/detached.ref'));
  expect(currentBranch(world.project)).toBeUndefined();
});

test('agents in a repository with a reftable show their branches', async ({ sim, world }) => {
  const [, major, minor] = world.git(world.root, 'version').match(/(\d+)\.(\d+)/);
  if (Number(major) * 1000 + Number(minor) < 2045) layOut(world.project, 'main');
  else {
    world.git(world.project, 'init', '--ref-format=reftable');
    world.git(world.project, 'commit', '--allow-empty', '-m', 'Start');
    expect(currentBranch(world.worktree('ui'))).toBe('ui');
  }
  await sim.agent();
  expect(await sim.who()).toMatchObject([{ branch: 'main' }]);
});
