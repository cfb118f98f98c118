import { test as base } from 'vitest';
import { Simulation } from './simulation.js';
import { POSTGRES, World } from './world.js';

export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern
  world: async ({}, use) => {
    const world = new World();
    await use(world);
    await world.end();
  },
  sim: ({ world }, use) => use(new Simulation(world)),
  // The simulation on the real clock, to take part beside real processes.
  live: ({ world }, use) => use(new Simulation(world, { clock: Date.now })),
});

export const range = (length) => Array.from({ length }, (_, index) => index);

/** The lines of a result that start a message, without their times. */
export function headings(text) {
  return text.split('\n').flatMap((line) => (/^#\d+ \[/.test(line) ? line.replace(/ \[\d\d:\d\d:\d\d\]/, '') : []));
}

export const idsIn = (text) => headings(text).map((line) => Number.parseInt(line.slice(1), 10));

/** For what is true of the embedded store alone. */
export const sqliteTest = test.runIf(!POSTGRES);
