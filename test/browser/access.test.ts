import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished } from 'vitest';
import { startDashboard } from '../support/dashboard.js';
import { test, textOf } from './support/test.js';

/** A browser that has never signed in. */
async function freshBrowser(browser) {
  const context = await browser.newContext();
  onTestFinished(() => context.close());
  return context;
}

async function visit(context, url) {
  const page = await context.newPage();
  await page.goto(url);
  return page;
}

const secretOf = ({ url }) => new URL(url).searchParams.get('secret');

test('a wrong secret gives a page that says what to do', async ({ world, browser }) => {
  const { origin } = await startDashboard(world);
  const page = await visit(await freshBrowser(browser), `${origin}/?secret=wrong`);
  await textOf(page.getByRole('main')).toMatch(/secret in that address is wrong.*agent-messaging serve/s);
  expect(page.url()).toBe(`${origin}/`);
});

test('a wrong secret does not sign out a browser that has the right one', async ({ world, open }) => {
  await world.agent();
  const tab = await open();
  await tab.page.goto(`${tab.server.origin}/?secret=wrong`);
  await textOf(tab.region('Agents')).toContain('Hans');
});

test.for(['the same', 'another'])(
  'a link opened before signing in is followed when the address is opened in %s tab',
  async (which, { world, browser }) => {
    const id = await (await world.agent()).send('look here');
    const { origin, url } = await startDashboard(world);
    const link = `${origin}/#/rooms/1/${id}`;
    const context = await freshBrowser(browser);
    const first = await visit(context, link);
    await textOf(first.getByRole('main')).toContain('This page needs its secret');
    const second = which === 'another' ? await context.newPage() : first;
    await second.goto(url);
    for (const page of [second, first]) {
      await textOf(page.getByRole('log')).toContain('look here');
      expect(page.url()).toBe(link);
    }
    expect((await visit(context, url)).url(), 'the link is followed only once').not.toBe(link);
  },
);

test('after a restart on another port the banner says to open the new address', async ({ world, open }) => {
  await world.agent();
  const tab = await open();
  await tab.field.waitFor();
  await startDashboard(world);
  tab.server.child.kill();
  await textOf(tab.page.getByRole('status')).toContain('on another port, open the address that it printed');
  await textOf(tab.page.getByRole('status')).not.toContain('catch up');
});

test('the secret is in no address but the printed one, and outlives a reload', async ({ world, open }) => {
  await world.agent();
  const tab = await open();
  await tab.field.waitFor();
  expect(tab.page.url()).not.toContain('secret');
  await tab.page.reload();
  await textOf(tab.region('Agents')).toContain('Hans');
  expect(tab.requests.filter((url) => url.includes(secretOf(tab.server)))).toEqual([tab.server.url]);
});

test('a server on another port gets no secret', async ({ world, browser }) => {
  await world.agent();
  const dashboard = await startDashboard(world);
  const received = [];
  const other = createServer(({ headers }, response) => response.end(String(received.push(headers))));
  await once(other.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void other.close());
  const context = await freshBrowser(browser);

  const page = await visit(context, dashboard.url);
  await page.getByRole('log').waitFor();
  expect(await context.cookies()).toEqual([]);
  await page.goto(`http://127.0.0.1:${other.address().port}/api/users`);
  expect(received).not.toEqual([]);
  expect(JSON.stringify(received)).not.toContain(secretOf(dashboard));
  expect(await page.evaluate('localStorage.length')).toBe(0);
});
