import { expect } from 'vitest';
import { startDashboard } from '../../support/dashboard.js';
import { test } from '../../support/test.js';
import { sharedCheckout } from '../../support/work.js';

test('left work that the person dismisses no longer needs them', async ({ live, world }) => {
  const { hans } = await sharedCheckout(live);
  await hans.hook('SessionEnd', { reason: 'prompt_input_exit' });
  expect(await world.cli(['status'])).toContain('left uncommitted: a.ts, new.ts');
  const { key } = await live.store.read((tx) => tx.get('SELECT key FROM rooms'));
  const dashboard = await startDashboard(world);
  expect((await dashboard.api(`/rooms/${key}/dismiss-work`, { kind: 'left', agent: 'Hans' })).status).toBe(200);
  expect(await world.cli(['status'])).not.toContain('left uncommitted');
});
