import { describe } from 'vitest';
import { buildTeam } from './support/team.js';
import { expectAccessible, test, textOf } from './support/test.js';

const WIDE = { width: 1400, height: 900 };
const PHONE = { width: 375, height: 700 };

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

test('axe finds nothing serious in any view of a busy team, light or dark, wide or on a phone', async ({
  world,
  open,
}) => {
  await buildTeam(world);
  const tab = await open({ reducedMotion: 'reduce' });
  const { page } = tab;
  await tab.link(/^shop/).click();
  for (const colorScheme of ['light', 'dark'])
    for (const viewport of [WIDE, PHONE]) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize(viewport);
      const check = (view) => expectAccessible(page, `${view}, ${colorScheme}, ${viewport.width} px`);
      await tab.link(/^Tasks/).click();
      await tab.button('Cancel T9').click();
      await tab.button('Add a pin').click();
      await check('the board');
      await tab.button('Add a pin').click();
      await tab.link('Digest').click();
      await tab.region('Tasks done').waitFor();
      await check('the digest');
      if (viewport === PHONE) await tab.button('Details').click();
      await check('the agents');
      await tab.needsLink.click();
      await tab.card('left uncommitted work').waitFor();
      await tab.button('session.ts').first().waitFor();
      await check('the cards');
      await tab.button('session.ts').first().click();
      await tab.region('Change by Hans').waitFor();
      await check('a conflict');
      await page.keyboard.press('Escape');
      await page.goBack();
    }
});
