import { test } from '../support/test.js';
import { SHARES } from './commands.js';
import { tryWritten } from './written.js';

test('with staged files, stashes and a merge, the guard denies what really harms, and what it misses can be restored', ({
  world,
}) => tryWritten(world, SHARES.states, { harmless: 33, harmful: 33 }));
