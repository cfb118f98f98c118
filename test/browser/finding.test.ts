import { expect } from 'vitest';
import { generatedRoom } from '../support/room-files.js';
import { range } from '../support/test.js';
import { test, textOf } from './support/test.js';

const focusedRow = (tab) => tab.page.evaluate('Number(document.activeElement.closest("[data-id]")?.dataset.id ?? 0)');

test('the list of 5,000 messages is one tab stop, with arrows, Home and End inside', async ({ world, open }) => {
  await world.cli(['import', generatedRoom(world, 5000, (index) => (index === 2000 ? 'the needle' : `hay ${index}`))]);
  const last = await (await world.agent()).send('the newest');
  const tab = await open();
  const { keyboard } = tab.page;
  const focused = () => expect.poll(() => focusedRow(tab));
  await (await tab.search('needle')).getByRole('link', { name: /needle/ }).press('Enter');
  const id = Number(await tab.log.locator('[aria-current]').getAttribute('data-id'));
  await focused().toBe(id);
  await keyboard.press('ArrowDown');
  await focused().toBe(id + 1);

  const stops = [];
  for (const _ of range(5)) {
    await keyboard.press('Tab');
    stops.push(await tab.page.evaluate('document.activeElement.ariaLabel ?? document.activeElement.className'));
  }
  expect(stops).toEqual(['stamp', ...['Reply to', 'Pin', 'Plain text of', 'Copy'].map((name) => `${name} #${id + 1}`)]);
  await keyboard.press('Tab');
  await textOf(tab.page.locator(':focus')).toBe('Jump to latest');
  await keyboard.press('Shift+Tab');
  await focused().toBe(id + 1);
  await keyboard.press('Shift+Tab');
  await focused().toBe(0);
  await keyboard.press('Tab');
  await focused().toBe(id + 1);

  await keyboard.press('Home');
  await focused().toBe(id - 2000);
  await keyboard.press('End');
  await focused().toBe(last);
  await keyboard.press('ArrowUp');
  await focused().toBe(last - 1);
});

test('the focus stays in the list when its row goes', async ({ world, open }) => {
  const hans = await world.agent();
  const first = await hans.send('first');
  const tab = await open();
  await tab.message(first).focus();
  for (const index of range(320)) await hans.send(`step ${index}`);
  await tab.message(first).waitFor({ state: 'detached' });
  expect(await focusedRow(tab)).toBeGreaterThan(first);
  await world.cli(['forget', '--yes']);
  await expect.poll(() => tab.ids()).toEqual([]);
  expect(await tab.page.evaluate('document.activeElement.role')).toBe('log');
});

test('search finds a quoted phrase, a number and a sender', async ({ world, open }) => {
  const [hans, friedrich] = [await world.agent(), await world.agent()];
  const phrase = await hans.send('It has a Quoted\nphrase in it');
  const apart = await friedrich.send(`a phrase, quoted from #${phrase}0`);
  const tab = await open();
  const found = async (query) => {
    const links = (await tab.search(query)).getByRole('link');
    return () => links.evaluateAll((all) => all.map(({ href }) => Number(href.split('/').at(-1))));
  };
  await expect.poll(await found('"a quoted phrase"')).toEqual([phrase]);
  await expect.poll(await found(`${friedrich.name} phrase`)).toEqual([apart]);
  await expect.poll(await found(`#${phrase}`)).toEqual([phrase]);
  await expect.poll(await found(friedrich.name)).toContain(apart);
});

test('after forget the room says that its messages were deleted, and who is here', async ({ world, open }) => {
  const hans = await world.agent();
  const tab = await open();
  await tab.message(await hans.send('soon gone')).waitFor();
  await world.cli(['forget', '--yes']);
  await textOf(tab.log).toContain('were deleted');
  await tab.page.reload();
  await textOf(tab.log).toContain(`Write below to reach ${hans.name}`);
  await textOf(tab.log).not.toContain('setup');
});
