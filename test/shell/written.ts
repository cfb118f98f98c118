import { expect } from 'vitest';
import { KNOWN_MISSES } from './commands.js';
import { makeTemplate } from './site.js';
import { Trial } from './trial.js';

/** `figures` are what the oracle finds, so that a broken oracle cannot pass. docs/performance.md has their sums. */
export async function tryWritten(world, situations, figures) {
  const trial = new Trial(makeTemplate(world));
  for (const { steps, commands } of situations) await trial.run(steps, commands);
  trial.conclude(situations.flatMap(({ commands }) => commands).filter((command) => KNOWN_MISSES.includes(command)));
  expect({ harmless: trial.harmless, harmful: trial.harmful }).toEqual(figures);
}
