import { expect } from 'vitest';
import { test, textOf } from './support/test.js';

/** Headless Chromium shows every tab, so the page is only told that it is hidden. */
function setHidden(page, hidden) {
  return page.evaluate(`
    Object.defineProperty(document, 'hidden', { value: ${hidden}, configurable: true });
    document.dispatchEvent(new Event('visibilitychange'));
  `);
}

/** The page's requests for the stream from now on, and whether each is still open. */
function watchStreams(page) {
  const streams = new Map();
  page.on('request', (request) => request.url().includes('/api/events') && streams.set(request, 'open'));
  for (const event of ['requestfailed', 'requestfinished'])
    page.on(event, (request) => streams.has(request) && streams.set(request, 'closed'));
  return () => [...streams.values()];
}

test('a hidden tab gives up its stream, polls for its title, and is live again when shown', async ({ world, open }) => {
  const hans = await world.agent();
  const tab = await open();
  await textOf(tab.region('Agents')).toContain(hans.name);
  const streams = watchStreams(tab.page);
  await setHidden(tab.page, true);
  await expect.poll(() => streams()[0]).toBe('closed');
  await hans.send('Ship?', { to: ['human'] });
  await expect.poll(() => tab.page.title()).toBe('(1) agent-messaging');
  await expect.poll(streams).not.toContain('open');
  expect(streams().length).toBeGreaterThan(1);
  await textOf(tab.page.getByRole('status')).not.toContain('Connection lost');

  await setHidden(tab.page, false);
  await tab.message(await hans.send('one')).waitFor();
  const shown = streams();
  expect(shown.at(-1)).toBe('open');
  await tab.message(await hans.send('two')).waitFor();
  expect(streams()).toEqual(shown);
});
