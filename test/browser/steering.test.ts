import { expect } from 'vitest';
import { range } from '../support/test.js';
import { writeConfig } from '../support/work.js';
import { hooked } from './support/team.js';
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
  await tab.press(tab.button('Free src/cart.ts'), { confirm: true });
  await textOf(tab.region('Claims')).not.toContain('src/cart.ts');
  await textOf(tab.region('Claims')).toContain('task:login');
  expect(await tab.region('Claims').evaluate((section) => section.contains(document.activeElement))).toBe(true);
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

test('a double-click frees one claim, and only once it is confirmed', async ({ world, live, open }) => {
  const hans = await world.agent();
  await hans.call('claim', { resources: ['a.ts', 'b.ts', 'c.ts'] });
  const tab = await open();
  await tab.button('Free a.ts').dblclick({ delay: 100 });
  await tab.button('Yes').waitFor();
  expect((await live.who())[0].claims).toEqual(['a.ts', 'b.ts', 'c.ts']);
  await tab.button('Yes').dblclick({ delay: 100 });
  await textOf(tab.region('Claims')).not.toContain('a.ts');
  expect(await tab.button('Yes').count()).toBe(0);
  expect((await live.who())[0].claims).toEqual(['b.ts', 'c.ts']);
});

test('an agent shows what it is doing, its files, its last words and whom it is behind; those away are folded', async ({
  world,
  open,
}) => {
  writeConfig(world, { sharePrompts: true });
  world.repository();
  const hans = await hooked(world);
  await hans.hook('UserPromptSubmit', { prompt: 'Add <b>the</b> cart' });
  await hans.edit('cart.ts', 'cart');
  await hans.server.call('claim', { resources: ['cart.ts'] });
  await hans.hook('Stop', { last_assistant_message: 'The cart is in.' });
  const [friedrich, karl] = [await world.agent(), await world.agent()];
  await karl.close();
  friedrich.raw('claim', { resources: ['cart.ts'], wait_seconds: 50 }).catch(() => {});
  const tab = await open();
  const agents = tab.region('Agents');
  await textOf(agents).toMatch(/Hans\s+claude-code main\s+idle\s+Add <b>the<\/b> cart\s+cart.ts\s+The cart is in/);
  await textOf(agents).toMatch(/on the claim on cart.ts\s+In line behind Hans/);
  await textOf(tab.region('Claims')).toContain('In line: Friedrich');
  await textOf(agents).not.toContain('Karl');
  await tab.press(agents.getByText('1 away'));
  await textOf(agents).toContain('Karl');
});

test('with 20 agents and 200 claims, the claims are in view, and both lists have a filter', async ({ live, open }) => {
  for (const n of range(20))
    await (await live.agent()).call('claim', { resources: range(10).map((k) => `src/part${n}/file${k}.ts`) });
  const tab = await open();
  await tab.button('Show all 200').waitFor({ state: 'attached' });
  expect((await tab.region('Claims').boundingBox()).y).toBeLessThan(600);
  await tab.page.getByLabel('Filter claims').fill('part17/file3');
  await expect.poll(() => tab.region('Claims').getByRole('listitem').count()).toBe(1);
  await tab.page.getByLabel('Filter agents').fill('jürgen');
  await textOf(tab.region('Agents').getByRole('listitem')).toMatch(/^Jürgen[^\n]*\s+test-client\s+active$/);
});

test('rooms of one name or one long prefix can be told apart, filtered, and keep their order', async ({
  world,
  live,
  open,
}) => {
  const folders = [
    ...range(10).map((n) => world.folder(`client${n}`, 'packages', 'web')),
    ...range(20).map((n) => world.folder(`acme-internal-platform-service-team${n}`)),
  ];
  const agents = [];
  for (const cwd of folders) agents.push(await live.agent({ cwd }));
  await agents[3].send('Which port?', { to: ['human'] });
  const tab = await open();
  const labels = tab.page.getByRole('navigation', { name: 'Rooms' }).locator('.clip');
  await expect.poll(() => labels.count()).toBe(30);
  const before = await labels.allInnerTexts();
  expect(new Set(before).size).toBe(30);
  expect(before).toEqual(expect.arrayContaining(['client3/…/web', 'acme…team17']));
  for (const width of [1400, 375]) {
    await tab.page.setViewportSize({ width, height: 800 });
    expect(await labels.evaluateAll((all) => all.filter((one) => one.scrollWidth > one.clientWidth).length)).toBe(0);
  }
  await agents[25].send('And here?', { to: ['human'] });
  await textOf(tab.needsLink).toContain('2');
  expect(await labels.allInnerTexts()).toEqual(before);
  await tab.needsLink.click();
  await textOf(tab.card('Which port?')).toContain('client3/…/web');
  await tab.page.getByLabel('Filter rooms').fill('client7');
  await textOf(labels).toBe('client7/…/web');
});
