import { expect } from 'vitest';
import { makersInReflog } from '../../../src/core/guard/makers.js';
import { reflogSince } from '../../../src/git/reflog.js';
import { beginCall } from '../../../src/journal/calls.js';
import { Journal } from '../../../src/journal/journal.js';
import { wordsOf } from '../../../src/journal/lines.js';
import { look } from '../../../src/journal/looking.js';
import { sqliteTest as test } from '../../support/test.js';
import { shell } from '../../support/work.js';

test("a commit from before the first look is not an agent's, also if both were made in the same second", async ({
  world,
}) => {
  world.repository();
  const journal = await Journal.open(world.store, world.project);
  const lookNow = () => look(journal, { keepsContent: true, company: async () => undefined, deadline: Infinity });
  shell(world, 'git commit --allow-empty -m earlier');
  await lookNow();
  const time = 1000 * Math.floor(journal.tables.lookedAt / 1000);
  const hans = { agent: 'Hans', subagent: undefined, process: null };
  beginCall(journal.tables, hans, { id: '1', kind: 'command', words: [...wordsOf('git commit')] });
  shell(world, 'git commit --allow-empty -m later');
  await lookNow();

  const entries = (await reflogSince(world.project, 0, null)).slice(0, 2).map((entry) => ({ ...entry, time }));
  const makers = [...makersInReflog(entries, journal.tables).values()];
  journal.close();
  expect(makers).toEqual(['Hans', 'Human']);
});
