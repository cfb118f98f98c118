import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Browser } from 'playwright-core';
import { workerIn } from '../../test/browser/support/checkout.js';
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
const CHANGES_ROUNDS = 7;
const MAX_CHANGES_RATIO = 2;

/** Fills the room and serves it. Gives a function that opens it in a new tab, and returns the milliseconds taken. */
async function opener(browser: Browser, world: World, kept: number): Promise<() => Promise<number>> {
  await fillRoom(world, kept, 'prose');
  await checkFull(world, kept);
  const newest = JSON.parse(await world.cli(['tail', '-n', '1', '--json'])).id;
  return timer(browser, (await startDashboard(world)).url, `[data-id="${newest}"]`);
}

/** The same for Changes, where one agent has changed this many files. It is open when the first diff has its colours. */
async function changesOpener(browser: Browser, world: World, files: number): Promise<() => Promise<number>> {
  const writeAll = (value: number): void => {
    for (let file = 0; file < files; file++)
      writeFileSync(join(world.project, `part-${file}.ts`), `export const part${file} = ${value};\n`.repeat(20));
  };
  writeAll(1);
  world.repository();
  await (await workerIn(world)).during('npm run generate', () => writeAll(2));
  const listed = JSON.parse(await world.cli(['changes', '--json'])).length;
  if (listed !== files) throw new Error(`${listed} of ${files} files are recorded as changed.`);
  return timer(browser, `${(await startDashboard(world)).url}#/rooms/1/changes`, '.diff .hljs-keyword');
}

function timer(browser: Browser, url: string, selector: string): () => Promise<number> {
  return async () => {
    const page = await browser.newPage();
    // Timed by the page's own clock, which starts with the navigation.
    await page.addInitScript(`window.opened = new Promise((resolve) => {
      const check = () =>
        document.querySelector('${selector}') ? resolve(performance.now()) : requestAnimationFrame(check);
      check();
    })`);
    await page.goto(url);
    await page.locator(selector).first().waitFor();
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

async function measureChanges(few: World, many: World): Promise<Row[]> {
  const browser = await launchChromium(few);
  try {
    const { a, b, ratio } = await compare(
      CHANGES_ROUNDS,
      await changesOpener(browser, few, 5),
      await changesOpener(browser, many, 500),
    );
    return [
      { measure: 'Opening Changes with 5 files', value: `${a.toFixed(0)} ms` },
      { measure: 'Opening Changes with 500 files', value: `${b.toFixed(0)} ms` },
      {
        measure: '500 files against 5',
        value: ratio.toFixed(2),
        target: `<= ${MAX_CHANGES_RATIO}`,
        met: ratio <= MAX_CHANGES_RATIO,
      },
    ];
  } finally {
    await browser.close();
  }
}

export const changesView: Scenario = {
  name: 'changes-view',
  about: "Chromium opens a room's Changes, until the first diff shows in colour",
  run: () => inWorld((few) => inWorld((many) => measureChanges(few, many))),
};

export const dashboard: Scenario = {
  name: 'dashboard',
  about: "Chromium opens the address that serve prints, until the room's newest message shows",
  run: () => inWorld((few) => inWorld((many) => measure(few, many))),
};
