import axe from 'axe-core';
import { describe, expect } from 'vitest';
import { test, textOf } from './support/test.js';

const WIDE = { width: 1400, height: 900 };
const PHONE = { width: 375, height: 700 };

async function expectAccessible(page, view) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate('axe.run()');
  const serious = violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`));
  expect.soft(serious, view).toEqual([]);
  const overflow = await page.evaluate('document.documentElement.scrollWidth - innerWidth');
  expect.soft(overflow, `${view} scrolls sideways`).toBeLessThanOrEqual(0);
}

async function fillRoom(world) {
  const [hans, friedrich] = [await world.agent(), await world.agent()];
  await hans.call('heartbeat', { status: 'Rounding in the cart' });
  await hans.call('claim', { resources: ['src/cart.ts'], reason: 'rounding' });
  const code = `\`\`\`ts\nconst total = ${'price + '.repeat(40)}tax;\n\`\`\``;
  const id = await hans.send(`@${friedrich.name} see \`total\`:\n\n${code}\n\n- one\n- [x] two\n\n> quoted`, {
    metadata: { commit: 'abc123' },
  });
  await friedrich.send('| File | State |\n|---|---|\n| cart.ts | **done** |', { reply_to: id });
  await world.cli(['send', 'Carry on']);
  return hans.send('Round up or down?', { to: ['human'] });
}

describe.for([
  ['light', 'wide', WIDE],
  ['dark', 'wide', WIDE],
  ['light', 'on a phone', PHONE],
  ['dark', 'on a phone', PHONE],
])('%s and %s', ([colorScheme, , viewport]) => {
  const options = { colorScheme, viewport, reducedMotion: 'reduce' };

  test('axe finds nothing serious in a room, the list of names or Needs you', async ({ world, open }) => {
    const last = await fillRoom(world);
    const tab = await open(options);
    await tab.message(last).waitFor();
    await expectAccessible(tab.page, 'the room');
    await tab.field.pressSequentially('@');
    await tab.page.getByRole('listbox').waitFor();
    await expectAccessible(tab.page, 'the list of names');
    await tab.page.goto(`${tab.server.origin}/#/needs`);
    await textOf(tab.region('Needs you')).toContain('Round up or down?');
    await expectAccessible(tab.page, 'Needs you');
  });

  test('the empty state says how to connect an agent, and axe finds nothing serious', async ({ open }) => {
    const { page } = await open(options);
    await textOf(page.locator('body')).toContain('agent-messaging setup');
    await expectAccessible(page, 'the empty state');
  });
});
