import { test } from '../support/test.js';
import { SHARES } from './commands.js';
import { tryWritten } from './written.js';

test('beside a peer (odd commands), the guard denies what really harms, and what it misses can be restored', ({
  world,
}) => tryWritten(world, SHARES.odd, { harmless: 52, harmful: 51 }));
