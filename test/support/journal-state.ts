// What the journal of the world's project holds, read without a look that would bring it up to date.
import { callRows } from '../../src/journal/calls.js';
import { Journal } from '../../src/journal/journal.js';
import { allWork } from '../../src/journal/work.js';

async function reading(world, read) {
  const journal = await Journal.find(world.store, world.project);
  try {
    return read(journal.tables);
  } finally {
    journal.close();
  }
}

/** The kinds of the calls that no hook has ended. */
export const runningCalls = (world) =>
  reading(world, (tables) => callRows(tables).flatMap(({ kind, endedAt }) => (endedAt === null ? kind : [])));

export const authorsOf = (world, path) =>
  reading(world, (tables) => allWork(tables, [path]).map(({ by, sure }) => ({ by, sure })));
