import { expect } from 'vitest';
import { range } from '../support/test.js';
import { shell, writeConfig } from '../support/work.js';
import { hooked } from './support/team.js';
import { expectAccessible, test, textOf } from './support/test.js';

const PHONE = { viewport: { width: 375, height: 700 }, hasTouch: true };
const isCut = (locator) =>
  locator.evaluate((one) => one.scrollHeight > one.clientHeight + 1 || one.scrollWidth > one.clientWidth + 1);

test('mail that nobody has read is never shown as seen, however fast it comes', async ({ world, open }) => {
  const [hans, friedrich] = [await world.agent(), await world.agent()];
  const script = `
    window.seen = 0;
    new MutationObserver(() => { seen += document.querySelectorAll('.receipts .seen').length; })
      .observe(document, { childList: true, subtree: true });`;
  const tab = await open({ script });
  await tab.message(await hans.send('ready')).waitFor();
  const burst = async () => {
    for (const n of range(40)) await hans.send(`Mail ${n}`, { to: [friedrich.name] });
  };
  // A request that is held up brings messages that are newer than the room's state.
  await tab.page.route(
    '**/messages?after=*',
    async (route) => {
      await burst();
      await route.continue();
    },
    { times: 1 },
  );
  await burst();
  await expect.poll(() => tab.log.getByText('Not yet seen by Friedrich').count()).toBe(80);
  expect(await tab.page.evaluate('seen')).toBe(0);
});

test('on a phone, 8 rooms are in reach, details open, and search and filters answer', async ({ world, live, open }) => {
  const names = ['billing', 'handbook', 'mobile-app', 'payments', 'search', 'website', 'warehouse'];
  for (const name of names) await (await live.agent({ cwd: world.folder(name) })).send('Ship?', { to: ['human'] });
  writeConfig(world, { sharePrompts: true });
  world.repository();
  const agent = await hooked(world);
  for (const name of ['a', 'b', 'c', 'd']) await agent.edit(`${name}.ts`, name);
  const needle = await agent.server.send('one needle');
  await agent.server.send('one more');
  await agent.hook('Stop', { last_assistant_message: 'The cart is rounded now, and so is the tax. '.repeat(4) });
  const tab = await open(PHONE);
  const { page } = tab;
  const rooms = page.getByRole('navigation', { name: 'Rooms' });
  await expect.poll(() => rooms.getByRole('link').count()).toBe(8);
  expect(await isCut(rooms.getByRole('list'))).toBe(false);
  expect((await rooms.boundingBox()).height).toBeLessThan(125);
  await rooms.getByRole('link', { name: 'shop' }).tap();

  const search = page.getByRole('searchbox', { name: 'Search messages' });
  await tab.search('one');
  await search.press('Enter');
  await textOf(page.locator('a:focus')).toContain('one more');
  await tab.search('needle');
  await search.press('Enter');
  await textOf(tab.log.locator(`[data-id="${needle}"][aria-current]`)).toContain('one needle');
  expect(await tab.region('Search results').count()).toBe(0);

  await tab.button(world.project).tap();
  expect(await isCut(tab.button(world.project))).toBe(false);
  await tab.button('Details').tap();
  const agents = tab.region('Agents');
  await tab.button('and 1 more').tap();
  await textOf(agents).toContain('d.ts');
  expect(await isCut(agents.locator('q'))).toBe(true);
  await tab.button(/^More about/).press('Enter');
  await textOf(agents).toContain(`In ${world.project}`);
  expect(await isCut(agents.locator('q'))).toBe(false);
  await expectAccessible(page, 'eight rooms');

  shell(world, 'git add a.ts && git commit -m a');
  await textOf(agents.locator('.paths code')).toBe('b.ts\nc.ts\nd.ts');

  await page.getByLabel('Filter rooms').fill('nowhere');
  await textOf(rooms).toContain('No room matches');
  await tab.needsLink.tap();
  await page.getByLabel('Filter cards').fill('nothing');
  await textOf(tab.region('Needs you')).toMatch(/No card matches\s+Clear the filter to see 7 cards/);
});

test("dismissing one crash leaves the card of another session of the agent's name", async ({ world, open }) => {
  world.repository();
  const side = world.worktree('side');
  const crash = async (cwd, file) => {
    const agent = await hooked(world, 'claude', { cwd, env: { AGENT_MESSAGING_NAME: 'Hans' } });
    await agent.edit(file, 'half');
    await agent.crash();
    await world.cli(['who']);
  };
  await crash(world.project, 'a.ts');
  await crash(side, 'b.ts');
  const tab = await open();
  await tab.needsLink.click();
  const cards = tab.card('Hans was killed');
  await expect.poll(() => cards.count()).toBe(2);
  await tab
    .card('a.ts')
    .getByRole('button', { name: /^Dismiss/ })
    .click();
  await textOf(cards).not.toContain('a.ts');
  await textOf(cards).toContain('b.ts');
  expect(await world.cli(['status'])).toContain('b.ts');
});
