import { expect } from 'vitest';
import { test } from '../../support/test.js';
import { sharedCheckout } from '../../support/work.js';

async function claimedByHans(live) {
  const agents = await sharedCheckout(live);
  await (await agents.hans.connect()).call('claim', { resources: ['a.ts', 'b.ts'] });
  await agents.hans.news();
  return agents;
}

test("a script's change of a claimed file is reported to both, once", async ({ live }) => {
  const { hans, friedrich } = await claimedByHans(live);
  expect((await friedrich.replace('b.ts', 'committed', 'changed')).told).toContain(
    'You have changed b.ts, which Hans has claimed',
  );
  expect(await hans.news()).toContain('Friedrich has changed b.ts, which you have claimed');
  expect(await friedrich.replace('b.ts', 'changed', 'again')).toEqual({ told: '' });
  expect(await hans.news()).toBe('');
});

test("reformatting a claimed file's work is not reported, and a forced write only once", async ({ live }) => {
  const { hans, friedrich } = await claimedByHans(live);
  expect((await friedrich.script('echo "by  Hans;" > a.ts')).told).not.toContain('claimed');
  await friedrich.run('AGENT_MESSAGING_FORCE=1 sed -i s/c/d/ b.ts');
  expect((await hans.news()).match(/Friedrich.*/g)).toEqual([expect.stringContaining('was let through')]);
});
