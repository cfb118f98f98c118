import { expect } from 'vitest';
import { idsIn, test } from '../support/test.js';

const MINUTE = 60_000;
const YEAR = 365 * 24 * 60 * MINUTE;

test.for([YEAR, -YEAR])(
  'when the clock jumps by %i ms, messages keep their order and mail arrives',
  async (jump, { sim }) => {
    const [hans, friedrich] = [await sim.agent(), await sim.agent()];
    const before = await hans.send('before', { to: ['Friedrich'] });
    sim.now += jump;
    const after = await hans.send('after', { to: ['Friedrich'] });
    expect(idsIn(await friedrich.check())).toEqual([before, after]);
    expect(idsIn(await hans.call('read_messages', { last_seconds: 60, count: 100 }))).toContain(after);
  },
);

test('when the clock is set back, ghosts and their claims do not stay until it has caught up', async ({ sim }) => {
  const [left, silent, karl] = [
    await sim.agent(),
    await sim.agent({ server: '1|1|another machine' }),
    await sim.agent(),
  ];
  await left.call('claim', { resources: ['task:a'] });
  await silent.call('claim', { resources: ['task:b'] });
  await left.close();
  sim.now -= YEAR;
  const claim = () => karl.raw('claim', { resources: ['task:a', 'task:b'] });
  expect((await claim()).isError).toBe(true);
  sim.now += 3 * MINUTE;
  expect((await claim()).isError).toBe(false);
});
