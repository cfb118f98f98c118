import { expect } from 'vitest';
import { writeConfig } from '../support/work.js';
import { hooked } from './support/team.js';
import { expectAccessible, test, textOf } from './support/test.js';

const tasksOf = async (world) => JSON.parse(await world.cli(['task', '--json']));

test('the keyboard alone adds, assigns, cancels and reopens tasks, and the board shows order and evidence', async ({
  world,
  open,
}) => {
  world.repository();
  const hans = await hooked(world);
  const tab = await open();
  const { keyboard } = tab.page;
  await tab.press(tab.link(/^Tasks/));
  await tab.tabTo(tab.page.getByLabel('Title'));
  await keyboard.type('The <b>schema</b>');
  await tab.tabTo(tab.page.getByLabel('Files'));
  await keyboard.type('db/, a.{ts,tsx}\n');
  await textOf(tab.region('Ready')).toMatch(/T1 The <b>schema<\/b>[\s\S]*db\s*a.ts\s*a.tsx/);
  await textOf(tab.page.getByRole('form').getByRole('status')).toBe('Added T1.');
  await keyboard.type('The API');
  await tab.tabTo(tab.page.getByLabel('After'));
  await keyboard.type('T1\n');
  await textOf(tab.region('Waiting')).toMatch(/T2 The API[\s\S]*After T1/);

  await tab.tabTo(tab.page.getByLabel('Who T1 is for'));
  await keyboard.press('ArrowDown');
  await tab.press(tab.button('Assign T1'));
  await expect.poll(async () => (await tasksOf(world))[0].to).toBe('Hans');
  await hans.call('task', { action: 'take' });
  await textOf(tab.region('Taken')).toMatch(/T1[\s\S]*Hans/);
  await hans.edit('a.ts', 'schema');
  await hans.call('task', { action: 'done', note: 'In cents' });
  await textOf(tab.region('Done')).toMatch(/In cents[\s\S]*main no commit not all committed\s+a.ts/);
  await textOf(tab.region('Ready')).toContain('After T1 done');

  await tab.press(tab.button('Reopen T1'), { confirm: true });
  await textOf(tab.region('Ready')).toContain('Hans had it before');
  await tab.press(tab.button('Cancel T1'), { confirm: true });
  await textOf(tab.region('Waiting')).toContain('Cannot start: T1 was cancelled');
});

test('a refused task keeps what was typed, and a repeated action has no second effect', async ({ world, open }) => {
  const hans = await world.agent();
  const tab = await open();
  await tab.link(/^Tasks/).click();
  await tab.page.getByLabel('Title').fill('Schema');
  await tab.page.getByLabel('After').fill('T7');
  await tab.button('Add task').click();
  await textOf(tab.page.getByRole('alert')).toContain('There is no task T7');
  await tab.page.reload();
  expect(await tab.page.getByLabel('Title').inputValue()).toBe('Schema');
  await tab.page.getByLabel('After').fill('');
  await tab.button('Add task').dblclick({ delay: 100 });
  await textOf(tab.region('Ready')).toContain('T1 Schema');
  expect((await tab.server.api('/rooms/1/tasks', { title: 'Schema' })).status).toBe(200);
  expect(await tasksOf(world)).toHaveLength(1);

  await hans.call('task', { action: 'take' });
  const request = tab.page.waitForRequest('**/tasks/reopen');
  await tab.press(tab.button('Reopen T1'), { confirm: true });
  await textOf(tab.region('Ready')).toContain('T1 Schema');
  await hans.call('task', { action: 'take' });
  expect((await tab.server.api('/rooms/1/tasks/reopen', (await request).postDataJSON())).status).toBe(409);
  expect((await tasksOf(world))[0].holder).toBe('Hans');
});

test('pins stay in view, and the person adds one, pins a message and removes one', async ({ world, open }) => {
  const hans = await world.agent();
  const id = await hans.send(`Use <i>cents</i>.\n${'Because. '.repeat(40)}`);
  const tab = await open();
  const [pins, field] = [tab.region('Pins'), tab.page.getByLabel('Decision to pin')];
  await tab.press(tab.button('Add a pin'));
  await tab.page.keyboard.type('No jQuery\n');
  await textOf(pins).toContain('No jQuery Human');

  await tab.message(id).hover();
  await tab.button(`Pin #${id}`).click();
  await field.press('Enter');
  await textOf(pins.getByRole('alert')).toContain('the limit is 300');
  expect(await field.inputValue()).toMatch(/^Use <i>cents<\/i>. Because/);
  await field.fill('Use <i>cents</i>.');
  await field.press('Enter');
  await tab.link(/^Tasks/).click();
  await textOf(pins).toContain('Use <i>cents</i>. Human');
  await tab.press(tab.button('Unpin P1'), { confirm: true });
  await textOf(pins).not.toContain('jQuery');
  expect(await hans.call('pin', {})).toContain('Pinned decisions:\nP2 by Human: Use <i>cents</i>.');
});

test('the digest has what waits, the tasks done and the finished turns, and stays current', async ({ world, open }) => {
  writeConfig(world, { sharePrompts: true });
  world.repository();
  const hans = await hooked(world);
  const tab = await open();
  await tab.press(tab.link('Digest'));
  await textOf(tab.region('Digest')).toContain('No agent has finished a turn');
  await hans.hook('UserPromptSubmit', { prompt: 'Add the <u>cart</u>' });
  await hans.call('task', { action: 'add', title: 'Cart' });
  await hans.call('task', { action: 'take' });
  await hans.edit('cart.ts', 'cart');
  await hans.call('task', { action: 'done' });
  await hans.server.send('Which currency?', { to: ['human'] });
  await hans.hook('Stop', { last_assistant_message: 'The cart is in.' });
  await textOf(tab.region('Turns of Hans')).toMatch(
    /finished after[\s\S]*Add the <u>cart<\/u>\s+The cart is in.\s+cart.ts/,
  );
  await textOf(tab.region('Tasks done')).toContain('T1 Cart');
  await textOf(tab.region('Waiting for you')).toContain('Hans wrote to you');
});

test('the new routes have the guards of the old', async ({ world, open }) => {
  await world.agent();
  const { server } = await open();
  const cookie = await server.cookie();
  const posts = [
    'dismiss',
    ...[
      'tasks',
      'tasks/assign',
      'tasks/edit',
      'tasks/reopen',
      'tasks/cancel',
      'tasks/done',
      'pins',
      'pins/remove',
      'dismiss-work',
    ].map((path) => `rooms/1/${path}`),
  ];
  for (const [method, path] of [
    ...posts.map((path) => ['POST', path]),
    ['GET', 'rooms/1/digest'],
    ['GET', 'rooms/1/conflict'],
  ]) {
    const statusWith = async (headers, body = '{}') =>
      (await fetch(`${server.origin}/api/${path}`, { method, headers, body: method === 'POST' ? body : undefined }))
        .status;
    expect(await statusWith({}), path).toBe(401);
    expect(await statusWith({ cookie, origin: 'http://127.0.0.1:1' }), path).toBe(403);
    if (method === 'POST') expect(await statusWith({ cookie }, '[]'), path).toBe(400);
  }
});

test('a task whose reply was lost is not added again, even once it is done, and the person can finish their own', async ({
  world,
  open,
}) => {
  await world.agent();
  const tab = await open();
  await tab.link(/^Tasks/).click();
  await tab.page.route('**/tasks', (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await tab.page.getByLabel('Who it is for').selectOption('Human');
  await tab.page.getByLabel('Title').fill('Deploy once');
  await tab.button('Add task').click();
  await tab.page.getByRole('alert').waitFor();
  await tab.press(tab.button('Done with T1'), { confirm: true });
  await textOf(tab.region('Done')).toContain('Deploy once');
  await tab.button('Add task').click();
  await textOf(tab.page.getByRole('form').getByRole('status')).toBe('Added T1.');
  expect(await tasksOf(world)).toHaveLength(1);
});

test('a digest that could not be loaded comes when the server answers again', async ({ world, open }) => {
  await world.agent();
  const tab = await open();
  await tab.page.route('**/digest?*', (route) => route.abort());
  await tab.link('Digest').click();
  await tab.region('Digest').getByRole('alert').waitFor();
  await tab.page.unrouteAll();
  await textOf(tab.region('Digest')).toContain('No agent has finished a turn');
});

test('on a phone and by keyboard, a task opens in full, is edited, moved and reopened, and cards stay true', async ({
  world,
  open,
}) => {
  const [hans, friedrich] = [await world.agent(), await world.agent()];
  const long = `${'Keep every column. '.repeat(45)}The end.`;
  await hans.call('task', { action: 'add', title: 'Shema', note: long });
  await hans.call('task', { action: 'add', title: 'API', after: [1] });
  await hans.call('task', { action: 'take' });
  const tab = await open({ viewport: { width: 375, height: 700 } });
  const { page } = tab;
  const dialog = page.getByRole('dialog');
  await tab.link(/^Tasks/).click();
  await tab.button('Cancel T1').click();
  await textOf(tab.region('Taken')).toContain('Then T2 cannot start.');
  await page.keyboard.press('Escape');

  await tab.press(tab.link('Edit T1'));
  await textOf(dialog).toMatch(/The end.[\s\S]*Save[\s\S]*added by Hans[\s\S]*taken by Hans/);
  expect(await dialog.locator('.literal').evaluate((text) => text.scrollHeight - text.clientHeight)).toBe(0);
  for (const [label, text] of [
    ['Title', 'Schema'],
    ['After', 'T2'],
    ['Files', 'a.ts b.ts\n'],
  ]) {
    await tab.tabTo(dialog.getByLabel(label));
    await page.keyboard.type(text);
  }
  await textOf(dialog.getByRole('alert')).toContain('a cycle: T1 after T2 after T1');
  await dialog.getByLabel('After').fill('');
  await tab.tabTo(dialog.getByLabel('Who it is for'));
  await page.keyboard.press('ArrowDown');
  await textOf(dialog).toContain('Hans is told to stop, and it goes to Friedrich.');
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    await expectAccessible(page, `a task, ${colorScheme}`);
  }
  const request = page.waitForRequest('**/tasks/edit');
  await tab.press(tab.button('Save'));
  await textOf(dialog).toContain('edited by Human: title, resources, to');
  await friedrich.call('task', { action: 'take' });
  const taken = await tasksOf(world);
  expect(taken[0]).toMatchObject({ title: 'Schema', resources: ['a.ts', 'b.ts'], holder: 'Friedrich' });
  expect((await tab.server.api('/rooms/1/tasks/edit', (await request).postDataJSON())).status).toBe(200);
  expect(await tasksOf(world)).toEqual(taken);
  await page.keyboard.press('Escape');
  await dialog.waitFor({ state: 'detached' });

  await friedrich.call('task', { action: 'done', note: 'In cents' });
  await hans.call('task', { action: 'take' });
  await textOf(tab.region('Taken')).toContain('After T1 done');
  await tab.button('Reopen T1').click();
  await page.getByLabel('Reason').fill('No index');
  await tab.button('Yes').click();
  await textOf(tab.region('Taken')).toContain('After T1 not done');
  await hans.kill();
  await textOf(tab.region('Taken')).toContain('Hans is away');
  await tab.link('T1 Schema').click();
  await textOf(dialog).toMatch(/for Friedrich[\s\S]*In cents[\s\S]*No index/);
  await page.goBack();
  await dialog.waitFor({ state: 'detached' });
});

test('60 tasks fit a few screens of a phone, a repeat is called one, and Back keeps the place in the conversation', async ({
  world,
  open,
}) => {
  const hans = await world.agent();
  for (let n = 1; n <= 60; n++) {
    await hans.call('task', { action: 'add', title: `Task ${n}`, after: n > 30 ? [1] : [] });
    await hans.send(`Line ${n}`);
  }
  const tab = await open({ viewport: { width: 375, height: 700 } });
  await textOf(tab.log).toContain('Line 60');
  const middle = (await tab.ids()).at(-25);
  await tab.message(middle).evaluate((row) => row.scrollIntoView());
  await tab.button('Jump to latest').waitFor();
  await tab.link(/^Tasks/).click();
  await tab.page.getByLabel('Title').fill('Task 2');
  await tab.button('Add task').click();
  await textOf(tab.page.getByRole('form').getByRole('status')).toBe('T2 is this very task, so nothing was added.');
  expect(await tab.region('Tasks').evaluate((board) => board.scrollHeight)).toBeLessThan(3 * 700);
  await tab.region('Waiting').getByRole('button', { name: 'Show all 30' }).click();
  await tab.link('T60 Task 60').waitFor();
  await tab.page.goBack();
  await expect.poll(() => tab.shows(middle)).toBe(true);
});
