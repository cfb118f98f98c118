import type { Browser } from 'playwright-core';
import { launchChromium } from '../../test/browser/support/chromium.js';
import { startDashboard } from '../../test/support/dashboard.js';
import type { World } from '../../test/support/world.js';
import { compare } from '../support/measure.js';
import { checkFull, fillRoom } from '../support/room.js';
import { inWorld, type Row, type Scenario } from '../support/scenario.js';

const FEW = 100;
const MANY = 50_000;
const ROUNDS = 21;
const MAX_RATIO = 1.5;

/** Fills the room and serves it. Gives a function that opens it in a new tab, and returns the milliseconds taken. */
async function opener(browser: Browser, world: World, kept: number): Promise<() => Promise<number>> {
  await fillRoom(world, kept, 'prose');
  await checkFull(world, kept);
  const newest = JSON.parse(await world.cli(['tail', '-n', '1', '--json'])).id;
  const { url } = await startDashboard(world);
  return async () => {
    const page = await browser.newPage();
    // Timed by the page's own clock, which starts with the navigation.
    await page.addInitScript(`window.opened = new Promise((resolve) => {
      const check = () =>
        document.querySelector('[data-id="${newest}"]') ? resolve(performance.now()) : requestAnimationFrame(check);
      check();
    })`);
    await page.goto(url);
    await page.locator(`[data-id="${newest}"]`).waitFor();
    const elapsed = await page.evaluate<number>('window.opened');
    await page.close();
    return elapsed;
  };
}

async function measure(few: World, many: World): Promise<Row[]> {
  const browser = await launchChromium(few);
  try {
    const { a, b, ratio } = await compare(ROUNDS, await opener(browser, few, FEW), await opener(browser, many, MANY));
    return [
      { measure: 'Opening a room of 100', value: `${a.toFixed(0)} ms` },
      { measure: 'Opening a room of 50,000', value: `${b.toFixed(0)} ms` },
      { measure: '50,000 against 100', value: ratio.toFixed(2), target: `<= ${MAX_RATIO}`, met: ratio <= MAX_RATIO },
    ];
  } finally {
    await browser.close();
  }
}

export const dashboard: Scenario = {
  name: 'dashboard',
  about: "Chromium opens the address that serve prints, until the room's newest message shows",
  run: () => inWorld((few) => inWorld((many) => measure(few, many))),
};
