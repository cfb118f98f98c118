import { expect, test } from 'vitest';
import { range } from '../support/test.js';
import { playHistory } from './history.js';

test('in overlapping histories, sure authors are right, versions are kept, and losses are told once and restored', async () => {
  const figures = [];
  for (const seed of [...range(12), 77, 436, 490, 636, 823, 831, 1087, 1326, 1918, 1982, 1988])
    figures.push(await playHistory(seed));
  // The histories must be ones in which there was something to get wrong.
  for (const name of ['probable', 'lostLines', 'reports', 'restores'])
    expect(
      figures.reduce((sum, one) => sum + one[name], 0),
      name,
    ).toBeGreaterThan(5);
});
