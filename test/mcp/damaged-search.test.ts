import { expect } from 'vitest';
import { startDashboard } from '../support/dashboard.js';
import { generatedRoom } from '../support/room-files.js';
import { idsIn, range, test } from '../support/test.js';

const LAST_MATCH = 2001;
const GARBAGE = new Uint8Array([1, 2, 3]);

/** Every hundredth message matches, from #1. The damage lies deep enough for the blocks before it to be read ahead. */
test.for([
  ['a garbled block', ['UPDATE blocks SET data = $1 WHERE first_id = 257', GARBAGE], 513],
  ['a missing block', ['DELETE FROM blocks WHERE first_id = 257'], 513],
  ['a garbled row', ["UPDATE messages SET body = '{x' WHERE id = 2000"], 2001],
])('a search that reaches %s gives the hits so far, and a warning', async ([, statement, reached], { world, live }) => {
  await world.cli(['import', generatedRoom(world, 2010, (index) => (index % 100 === 0 ? 'needle' : 'hay'))]);
  const hans = await world.agent();
  await live.store.write((tx) => tx.run(...statement));
  const hits = range(LAST_MATCH + 1).filter((id) => id % 100 === 1 && id >= reached);
  const warning = `damaged, so nothing before #${reached} was searched. \`agent-messaging doctor\``;

  const result = await hans.call('search_messages', { query: 'needle' });
  expect(idsIn(result)).toEqual(hits);
  expect(result).toContain(warning);

  const { code, stdout, stderr } = await world.run(['search', 'needle']);
  expect(code).toBe(0);
  expect(idsIn(stdout)).toEqual(hits);
  expect(stderr).toContain(warning);

  const page = await (await (await startDashboard(world)).api('/rooms/1/search?query=needle')).json();
  expect(page.messages.map(({ id }) => id)).toEqual(hits);
  expect(page.warning).toContain(warning);

  expect(await hans.call('search_messages', { query: 'hay', count: 2 })).not.toContain('damaged');
});
