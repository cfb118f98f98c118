// Writes docs/dashboard.png: the real dashboard over real agent processes. With a folder as its argument, it writes
// every view there instead: light, dark and at a phone's width. After the folder, `changes` leaves out the other views.
import { dirname, join } from 'node:path';
import { buildCheckout } from '../test/browser/support/checkout.js';
import { launchChromium } from '../test/browser/support/chromium.js';
import { buildTeam } from '../test/browser/support/team.js';
import { startDashboard } from '../test/support/dashboard.js';
import { PROGRAM, World } from '../test/support/world.js';

const WIDE = { width: 1360, height: 900 };
const LOOKS = {
  light: { colorScheme: 'light', viewport: WIDE },
  dark: { colorScheme: 'dark', viewport: WIDE },
  phone: { colorScheme: 'light', viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true },
};
const SCENES = [
  { build: buildCheckout, views: { changes: /^Changes/ }, ready: 'Add the sessions table' },
  {
    build: buildTeam,
    views: { conversation: /^Conversation/, tasks: /^Tasks/, digest: /^Digest/, needs: /^Needs you/ },
    ready: 'Needs your answer',
  },
];

const [folder, only] = process.argv.slice(2);

async function shoot(world, { build, views, ready }) {
  await build(world);
  const dashboard = await startDashboard(world);
  const browser = await launchChromium(world);
  world.onEnd(() => browser.close());
  for (const [look, options] of Object.entries(folder ? LOOKS : { light: LOOKS.light })) {
    const page = await browser.newPage({ ...options, deviceScaleFactor: folder ? 1 : 1.5 });
    await page.goto(dashboard.url);
    await page.getByRole('link', { name: /^shop/ }).click();
    for (const [at, [view, name]] of Object.entries(views).entries()) {
      await page.getByRole('link', { name }).click();
      if (at === 0) await page.getByText(ready).waitFor();
      await page.mouse.move(0, 0);
      await page.waitForTimeout(2000);
      // The temporary folder's name would differ in every picture.
      await page.evaluate((root) => {
        const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
        while (texts.nextNode()) texts.currentNode.nodeValue = texts.currentNode.nodeValue.replaceAll(root, '~/code');
      }, world.root);
      await page.screenshot({
        path: folder ? join(folder, `${view}-${look}.png`) : join(dirname(PROGRAM), '../docs/dashboard.png'),
      });
    }
    await page.close();
  }
  await browser.close();
}

for (const scene of folder && only !== 'changes' ? SCENES : SCENES.slice(0, 1)) {
  const world = new World();
  try {
    await shoot(world, scene);
  } finally {
    await world.end();
  }
}
