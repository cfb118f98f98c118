import axe from 'axe-core';
import { expect } from 'vitest';
import { startSession } from '../support/session.js';
import { test, textOf } from './support/test.js';

const hintOf = (tab) => textOf(tab.page.locator('.composer .hint'));

async function sessionAfter(world, client, event) {
  const session = await startSession(world, client);
  await session.connect();
  await session.hook(event);
  return session;
}

test('the composer says who will be woken, and who is busy, out of reach or away', async ({ world, open }) => {
  await sessionAfter(world, 'claude', 'Stop');
  const busy = await sessionAfter(world, 'codex', 'UserPromptSubmit');
  await sessionAfter(world, 'gemini', 'Stop');
  const gone = await world.agent();
  const tab = await open();
  await tab.field.waitFor();
  await gone.kill();
  const before = await world.history();

  await tab.field.fill('Stop, all of you');
  await hintOf(tab).toMatch(/^Will be woken: Hans\. Busy.*: Friedrich\. Idle and out of reach.*: \w+\.$/);
  await hintOf(tab).not.toContain(gone.name);
  await tab.field.fill(`@${gone.name} stop`);
  await hintOf(tab).toBe(`Away, so it waits: ${gone.name}.`);
  await tab.field.fill('@Friedrich stop');
  await hintOf(tab).toMatch(/^Busy/);
  expect(await world.history()).toEqual(before);
  await busy.hook('Stop');
  await hintOf(tab).not.toMatch(/^Busy/);

  await tab.post('@Hans go');
  await hintOf(tab).toContain('Being woken: Hans.');
});

test('a mistyped name is said before the send, and axe finds nothing serious', async ({ world, open }) => {
  await world.agent();
  await world.agent();
  const tab = await open();
  await tab.field.fill('@Freidrich stop');
  await hintOf(tab).toContain('No agent named "Freidrich" in this room. Did you mean @Friedrich?');
  await tab.page.evaluate(axe.source);
  const { violations } = await tab.page.evaluate('axe.run(".composer")');
  expect(violations.filter(({ impact }) => impact === 'serious' || impact === 'critical')).toEqual([]);
});

test("a quiet message is nobody's mail, and the next one is mail again", async ({ world, open }) => {
  const hans = await world.agent();
  const tab = await open();
  await tab.field.fill('@Hans for the record');
  await tab.page.keyboard.press('Tab');
  await tab.page.keyboard.press('Space');
  await hintOf(tab).toContain('nobody will be woken');
  await tab.field.press('Enter');
  await hintOf(tab).toContain('Sent as');
  expect(await hans.call('heartbeat', {})).not.toContain('for the record');
  await tab.post('now listen');
  await textOf(tab.log).toContain('now listen');
  expect(await hans.call('heartbeat', {})).toContain('now listen');
});

test('completion offers an agent that is away, and replaces the whole word', async ({ world, open }) => {
  await world.agent();
  await (await world.agent()).kill();
  const tab = await open();
  await textOf(tab.region('Agents')).toContain('Hans');
  await tab.field.fill('@Fxyz stop');
  for (const key of ['Home', 'ArrowRight', 'ArrowRight', 'r']) await tab.field.press(key);
  await textOf(tab.page.getByRole('listbox')).toContain('Friedrich');
  await tab.field.press('Enter');
  await expect.poll(() => tab.field.inputValue()).toBe('@Friedrich stop');
});

test('on a phone Enter breaks the line, and the button sends', async ({ world, open }) => {
  await world.agent();
  const tab = await open({ viewport: { width: 375, height: 700 }, hasTouch: true, isMobile: true });
  await tab.post('one');
  await tab.field.pressSequentially('two');
  await tab.button('Send').tap();
  await textOf(tab.log).toContain('two');
  expect((await world.history()).at(-1).content).toBe('one\ntwo');
});

test("a card's composer says who gets the answer", async ({ world, open }) => {
  const [hans] = [await world.agent(), await world.agent()];
  await hans.send('Round up?', { to: ['human'] });
  const tab = await open();
  await tab.needsLink.click();
  await tab.region('Needs you').getByRole('textbox').fill('Yes');
  await hintOf(tab).toMatch(/^Here now.*: Hans\.$/);
});
