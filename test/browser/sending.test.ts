import { expect } from 'vitest';
import { startDashboard } from '../support/dashboard.js';
import { test, textOf } from './support/test.js';

const SEND = '**/api/rooms/*/messages';
const copiesOf = async (world, text) => (await world.history()).filter(({ content }) => content === text).length;

/** Holds the next send on its way. Resolves to its route once the page has made it. */
async function holdSend(tab, text) {
  const held = [];
  await tab.page.route(SEND, (route) => void held.push(route), { times: 1 });
  await tab.post(text);
  await expect.poll(() => held.length).toBe(1);
  return held[0];
}

async function openRoom(world, open) {
  const hans = await world.agent();
  const tab = await open();
  await tab.message(await hans.send('ready')).waitFor();
  return tab;
}

async function leaveRoom(tab) {
  await tab.needsLink.click();
  await tab.field.waitFor({ state: 'detached' });
}

test('a send whose reply is lost is stored once, even across a restart of serve', async ({ world, open }) => {
  const tab = await openRoom(world, open);
  const route = await holdSend(tab, 'Ship it');
  await route.fetch();
  await route.abort();
  await textOf(tab.page.getByRole('alert')).toContain('will not repeat it');
  tab.server.child.kill();
  await tab.server.done;
  await startDashboard(world, ['--port', tab.server.port]);
  await tab.field.press('Enter');
  await textOf(tab.page.locator('.hint')).toContain('It had arrived before');
  expect(await tab.field.inputValue()).toBe('');
  expect(await copiesOf(world, 'Ship it')).toBe(1);
});

test('Enter after a reload during a slow send stores it once', async ({ world, open }) => {
  const tab = await openRoom(world, open);
  await (await holdSend(tab, 'Ship it')).fetch();
  await tab.page.reload();
  await expect.poll(() => tab.field.inputValue()).toBe('Ship it');
  await tab.field.press('Enter');
  await expect.poll(() => tab.field.inputValue()).toBe('');
  expect(await copiesOf(world, 'Ship it')).toBe(1);
});

test('Enter after leaving the room and coming back during a slow send stores it once', async ({ world, open }) => {
  const tab = await openRoom(world, open);
  const route = await holdSend(tab, 'Ship it');
  await leaveRoom(tab);
  await tab.page.goBack();
  await tab.field.press('Enter');
  await route.continue();
  await expect.poll(() => tab.field.inputValue()).toBe('');
  expect(await copiesOf(world, 'Ship it')).toBe(1);
});

test('the same text sent twice on purpose is stored twice', async ({ world, open }) => {
  const tab = await openRoom(world, open);
  for (const copies of [1, 2]) {
    await tab.post('Again');
    await expect.poll(() => tab.field.inputValue()).toBe('');
    expect(await copiesOf(world, 'Again')).toBe(copies);
  }
});

test('a send that fails while another room is shown is reported there, with the way back', async ({ world, open }) => {
  await world.cli(['send', '--project', world.root, 'the other room']);
  const tab = await openRoom(world, open);
  const route = await holdSend(tab, 'Ship it');
  await tab.page.goto(`${tab.server.origin}/#/rooms/1`);
  await textOf(tab.log).toContain('the other room');
  await route.abort();
  await textOf(tab.page.getByRole('alert')).toContain('Sending failed: Ship it');
  await tab.page.getByRole('link', { name: 'Go back to the draft' }).press('Enter');
  await expect.poll(() => tab.field.inputValue()).toBe('Ship it');
  await tab.field.press('Enter');
  await textOf(tab.log).toContain('Ship it');
  expect(await tab.page.getByRole('alert').count()).toBe(0);
});

test('words typed again are sent, a corrected draft loses its banner, and Escape keeps a reply', async ({
  world,
  open,
}) => {
  const tab = await openRoom(world, open);
  const alert = tab.page.getByRole('alert');
  const sent = () => expect.poll(() => tab.field.inputValue()).toBe('');
  const route = await holdSend(tab, 'Ship it');
  await route.fetch();
  await route.abort();
  await alert.waitFor();
  await tab.field.fill('');
  await tab.post('Ship it');
  await sent();
  expect(await copiesOf(world, 'Ship it')).toBe(2);

  await tab.post('@Hanz stop');
  await textOf(alert).toContain('Hanz');
  await tab.field.fill('@Hans stop');
  await alert.waitFor({ state: 'detached' });

  const id = await tab.log.locator('article', { hasText: 'ready' }).getAttribute('data-id');
  await tab.field.fill('');
  await tab.button(`Reply to #${id}`).press('Enter');
  await tab.field.press('Escape');
  await tab.button('Cancel the reply').waitFor({ state: 'detached' });
  await tab.button(`Reply to #${id}`).press('Enter');
  await tab.field.fill('Only you');
  await tab.field.press('Escape');
  await tab.field.press('Enter');
  await sent();
  expect((await world.history()).at(-1)).toMatchObject({ content: 'Only you', replyTo: id });
});
