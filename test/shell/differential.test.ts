import { expect } from 'vitest';
import { test } from '../support/test.js';
import { SITUATIONS } from './commands.js';
import { makeTemplate } from './site.js';
import { Trial } from './trial.js';

test('the guard denies what really harms a peer, and what it misses can be restored', async ({ world }) => {
  const trial = new Trial(makeTemplate(world));
  for (const { steps, commands } of SITUATIONS) await trial.run(steps, commands);
  trial.conclude('Written commands');
  expect(trial.harmless + trial.harmful).toBeGreaterThanOrEqual(200);
  expect(trial.harmless).toBeGreaterThanOrEqual(trial.harmful);
});
