import { expect } from 'vitest';
import { test, textOf } from './support/test.js';

test("a question shows in Needs you and the title, and the person's answer ends the wait", async ({ world, open }) => {
  const hans = await world.agent();
  const tab = await open();
  await textOf(tab.region('Agents')).toContain(hans.name);
  expect(await tab.page.title()).toBe('agent-messaging');
  const answer = hans.call('send_message', { message: 'Drop the old table?', to: ['human'], wait_seconds: 50 });
  await expect.poll(() => tab.page.title()).toBe('(1) agent-messaging');
  await textOf(tab.region('Agents')).toMatch(/waiting/i);
  const { id } = (await world.history()).at(-1);

  await tab.needsLink.click();
  await textOf(tab.region('Needs you')).toContain('Drop the old table?');
  await tab.page.goBack();
  await tab.message(id).hover();
  await tab.button(`Reply to #${id}`).click();
  await tab.post('Keep it until Friday');

  expect(await answer).toContain('Keep it until Friday');
  expect((await world.history()).at(-1)).toMatchObject({ sender: 'Human', replyTo: id });
  await expect.poll(() => tab.page.title()).toBe('agent-messaging');
});

test('a freed claim can be taken, and its holder is told', async ({ world, open }) => {
  const [hans, friedrich] = [await world.agent(), await world.agent()];
  const tab = await open();
  await hans.call('claim', { resources: ['src/cart.ts', 'task:login'], reason: 'rounding' });
  await textOf(tab.region('Claims')).toContain('rounding');
  await tab.button('Free src/cart.ts').click();
  await textOf(tab.region('Claims')).not.toContain('src/cart.ts');
  await textOf(tab.region('Claims')).toContain('task:login');
  expect(await hans.call('wait_for_messages', { timeout_seconds: 0 })).toContain('src/cart.ts');
  await friedrich.call('claim', { resources: ['src/cart.ts'] });
  await textOf(tab.region('Claims')).toContain(friedrich.name);
});

test('the keyboard alone completes a name, breaks a line and sends mail', async ({ world, open }) => {
  const [, friedrich] = [await world.agent(), await world.agent()];
  const tab = await open();
  const { keyboard } = tab.page;
  await textOf(tab.region('Agents')).toContain(friedrich.name);
  await expect
    .poll(async () => {
      await keyboard.press('Tab');
      return tab.field.evaluate((field) => field.matches(':focus'));
    })
    .toBe(true);
  const selected = tab.page.getByRole('listbox').getByRole('option', { selected: true });
  await keyboard.type('@');
  const first = await selected.innerText();
  await keyboard.press('ArrowDown');
  await textOf(selected).not.toBe(first);
  await keyboard.type('fri');
  await textOf(selected).toContain(friedrich.name);
  await keyboard.press('Enter');
  await expect.poll(() => tab.field.inputValue()).toBe(`@${friedrich.name} `);
  await keyboard.type('rebase');
  await keyboard.press('Shift+Enter');
  await keyboard.type('then test');
  await keyboard.press('Enter');
  await textOf(tab.log).toContain('then test');
  expect((await world.history()).at(-1).content).toBe(`@${friedrich.name} rebase\nthen test`);
  // Only mail arrives with another tool's result.
  expect(await friedrich.call('heartbeat', {})).toContain('then test');
});
