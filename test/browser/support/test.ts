import axe from 'axe-core';
import { expect } from 'vitest';
import { startDashboard } from '../../support/dashboard.js';
import { test as base } from '../../support/test.js';
import { World } from '../../support/world.js';
import { launchChromium } from './chromium.js';

/** The dashboard in a tab. It finds things as a person does, by role and name. */
class Tab {
  requests = [];
  errors = [];

  constructor(page, server) {
    this.page = page;
    this.server = server;
    this.log = page.getByRole('log', { name: 'Conversation' });
    this.field = page.getByLabel('Message', { exact: true });
    this.needsLink = page.getByRole('link', { name: /^Needs you/ });
    page.context().on('request', (request) => this.requests.push(request.url()));
    page.on('pageerror', (error) => this.errors.push(error.message));
    page.on('console', (line) => {
      if (/Content.Security.Policy/i.test(line.text())) this.errors.push(line.text());
    });
  }

  region(name) {
    return this.page.getByRole('region', { name, exact: true });
  }

  button(name) {
    return this.page.getByRole('button', { name, exact: true });
  }

  message(id) {
    return this.log.locator(`[data-id="${id}"]`);
  }

  ids() {
    return this.log.locator('[data-id]').evaluateAll((all) => all.map((element) => Number(element.dataset.id)));
  }

  /** Whether a message is scrolled into view. */
  async shows(id) {
    if ((await this.message(id).count()) === 0) return false;
    const [box, frame] = [await this.message(id).boundingBox(), await this.log.boundingBox()];
    const bottom = Math.min(frame.y + frame.height, this.page.viewportSize().height);
    return box !== null && box.y + box.height > Math.max(frame.y, 0) && box.y < bottom;
  }

  async search(words) {
    const box = this.page.getByRole('searchbox', { name: 'Search messages' });
    await box.fill(words);
    return this.region('Search results');
  }

  /** Presses Tab until the element has the focus. */
  async tabTo(locator, most = 120) {
    await locator.waitFor();
    for (let presses = 0; presses < most; presses++) {
      if (await locator.evaluate((element) => element.matches(':focus'))) return;
      await this.page.keyboard.press('Tab');
    }
    throw new Error(`${most} presses of Tab did not reach ${locator}`);
  }

  /** By keyboard alone. With `confirm`, it answers the question that follows with Yes. */
  async press(locator, { confirm } = {}) {
    await this.tabTo(locator);
    await this.page.keyboard.press('Enter');
    if (!confirm) return;
    await this.button('No').waitFor();
    await this.page.keyboard.press('Shift+Tab');
    await this.page.keyboard.press('Enter');
  }

  link(name) {
    return this.page.getByRole('link', { name });
  }

  card(text) {
    return this.region('Needs you').getByRole('listitem').filter({ hasText: text });
  }

  async post(text) {
    await this.field.fill(text);
    await this.field.press('Enter');
  }
}

export const test = base.extend({
  browser: [
    // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern
    async ({}, use) => {
      const home = new World();
      const browser = await launchChromium(home);
      await use(browser);
      await browser.close();
      await home.end();
    },
    { scope: 'worker' },
  ],

  /** Starts `serve` and opens its address. Any test fails if its page throws, breaks the policy or leaves its origin. */
  open: async ({ browser, world }, use) => {
    const tabs = [];
    await use(async ({ script, ...options } = {}) => {
      const [page, server] = await Promise.all([
        browser.newPage({ viewport: { width: 1400, height: 900 }, ...options }),
        startDashboard(world),
      ]);
      const tab = new Tab(page, server);
      tabs.push(tab);
      if (script) await tab.page.addInitScript(script);
      await tab.page.goto(server.url);
      return tab;
    });
    for (const { page } of tabs) await page.close();
    for (const { errors, requests, server } of tabs) {
      expect(errors).toEqual([]);
      expect(requests.filter((url) => new URL(url).origin !== server.origin)).toEqual([]);
    }
  },
});

/** Use as `await textOf(locator).toContain(...)`, which retries until it holds. */
export const textOf = (locator) => expect.poll(async () => (await locator.allInnerTexts()).join('\n'));

export async function expectAccessible(page, view) {
  if (await page.evaluate('!window.axe')) await page.evaluate(axe.source);
  // What passes is many times the size of what fails, so axe need not describe it, nor the page hand it over.
  const violations = await page.evaluate("axe.run({ resultTypes: ['violations'] }).then((all) => all.violations)");
  const serious = violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`));
  expect.soft(serious, view).toEqual([]);
  const overflow = await page.evaluate('document.documentElement.scrollWidth - innerWidth');
  expect.soft(overflow, `${view} scrolls sideways`).toBeLessThanOrEqual(0);
}
