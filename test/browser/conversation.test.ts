import { expect } from 'vitest';
import { startDashboard } from '../support/dashboard.js';
import { generatedRoom } from '../support/room-files.js';
import { range } from '../support/test.js';
import { test, textOf } from './support/test.js';

const MAX_SHOWN = 400;
const from = (first, last) => range(last - first + 1).map((index) => first + index);

async function stop({ child, done }) {
  child.kill();
  await done;
}

test('a message appears live, and its receipt follows', async ({ world, open }) => {
  const [hans, friedrich] = [await world.agent(), await world.agent()];
  const tab = await open();
  await textOf(tab.region('Agents')).toContain(friedrich.name);
  const id = await hans.send('The **schema** changed', { to: [friedrich.name] });
  await textOf(tab.message(id).locator('strong')).toContain('schema');
  await textOf(tab.message(id)).toMatch(/not (yet )?seen|unseen/i);
  await friedrich.call('wait_for_messages', { timeout_seconds: 0 });
  await textOf(tab.message(id)).not.toMatch(/not (yet )?seen|unseen/i);
  await textOf(tab.message(id)).toMatch(/seen/i);
});

test('search jumps to an old message, whose link survives a reload', async ({ world, open }) => {
  await world.cli(['import', generatedRoom(world, 900, (index) => (index === 120 ? 'the needle' : `hay ${index}`))]);
  const id = Number((await world.history()).find(({ content }) => content === 'the needle').id);
  const tab = await open();
  await textOf(tab.log).toContain('hay 899');
  expect(await tab.ids()).not.toContain(id);
  await (await tab.search('needle')).getByRole('link', { name: /needle/ }).click();
  await expect.poll(() => tab.shows(id)).toBe(true);
  expect(tab.page.url()).toMatch(new RegExp(`#/rooms/\\d+/${id}$`));
  await tab.page.reload();
  await expect.poll(() => tab.shows(id)).toBe(true);
});

test('scrolling up loads all history, in a bounded page', async ({ world, open }) => {
  await world.cli(['import', generatedRoom(world, 600)]);
  const first = Number((await world.history())[0].id);
  const tab = await open();
  await textOf(tab.log).toContain('message 599');
  await tab.log.hover();
  await expect
    .poll(async () => {
      await tab.page.mouse.wheel(0, -20_000);
      return (await tab.ids())[0];
    })
    .toBe(first);
  const ids = await tab.ids();
  expect(ids).toEqual(from(first, ids.at(-1)));
  expect(ids.length).toBeLessThanOrEqual(MAX_SHOWN);
});

test('the page stays bounded while it follows a busy room', async ({ world, open }) => {
  const hans = await world.agent();
  const tab = await open();
  await tab.message(await hans.send('start')).waitFor();
  const sizes = [];
  for (const _ of range(12)) {
    let last = 0;
    for (const index of range(100)) last = await hans.send(`step ${index}`);
    await expect.poll(() => tab.shows(last)).toBe(true);
    const ids = await tab.ids();
    expect(ids).toEqual(from(ids[0], last));
    expect(ids.length).toBeLessThanOrEqual(MAX_SHOWN);
    sizes.push(await tab.page.locator('*').count());
  }
  expect(Math.max(...sizes.slice(6))).toBeLessThan(Math.max(...sizes.slice(0, 6)) * 1.1);
});

test('after a restart of serve the page says so, and catches up with no gap and no double', async ({ world, open }) => {
  const hans = await world.agent();
  const first = await hans.send('before');
  const tab = await open();
  await tab.message(first).waitFor();
  await stop(tab.server);
  await textOf(tab.page.getByRole('status')).toContain('Reconnecting');
  // More than one request can fetch.
  for (const index of range(130)) await hans.send(`meanwhile ${index}`);
  await startDashboard(world, ['--port', tab.server.port]);
  const last = await hans.send('after');
  await tab.message(last).waitFor();
  expect((await tab.ids()).filter((id) => id >= first)).toEqual(from(first, last));
  await textOf(tab.page.getByRole('status')).not.toContain('Reconnecting');
});

test('a failed send keeps its draft, which can be sent later', async ({ world, open }) => {
  const hans = await world.agent();
  const tab = await open();
  await tab.message(await hans.send('ready')).waitFor();
  await stop(tab.server);
  await tab.post('Ship it');
  await textOf(tab.page.getByRole('alert')).toMatch(/\w/);
  expect(await tab.field.inputValue()).toBe('Ship it');
  await startDashboard(world, ['--port', tab.server.port]);
  await tab.button('Send').click();
  await textOf(tab.log).toContain('Ship it');
  await expect.poll(() => tab.field.inputValue()).toBe('');
  expect((await world.history()).filter(({ content }) => content === 'Ship it')).toHaveLength(1);
});
