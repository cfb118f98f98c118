import { expect } from 'vitest';
import { range, test } from '../../support/test.js';

test('100 globs are granted beside 1,000 claimed folders, and one conflict among them is found', async ({ sim }) => {
  const [hans, friedrich] = [await sim.agent(), await sim.agent()];
  for (const batch of range(10))
    await hans.call('claim', { resources: range(100).map((index) => `src/m${batch}-${index}/`) });
  const globs = range(99).map((index) => `src/x*/**/k${index}/*.ts`);
  expect((await friedrich.raw('claim', { resources: [...globs, 'src/*9-99/a.ts'] })).text).toContain(
    'Hans has claimed src/m9-99',
  );
  expect(await friedrich.call('claim', { resources: globs })).toContain('Claimed');
});

test('a claim that costs too much to compare is refused, and other calls of its process are served meanwhile', async ({
  sim,
}) => {
  const [hans, friedrich] = [await sim.agent(), await sim.agent()];
  const long = (mark) =>
    range(100).map((index) => `${`${'a'.repeat(120)}*`.repeat(6)}/${mark}${index}*`.replace(/^a/, '*'));
  await hans.call('claim', { resources: long('b') });
  const order = [];
  const costly = friedrich.raw('claim', { resources: long('c') }).finally(() => order.push('claim'));
  await new Promise((resume) => setTimeout(resume, 50));
  await hans.send('hello');
  order.push('send');
  expect((await costly).text).toMatch(/takes more than 30,000,000 steps, the limit.*Nothing was changed/);
  expect(order).toEqual(['send', 'claim']);
});
