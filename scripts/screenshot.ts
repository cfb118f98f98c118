// Writes docs/dashboard.png: the real dashboard over real agent processes. With a folder as its argument, it writes
// every view there instead: light, dark and at a phone's width.
import { dirname, join } from 'node:path';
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
const VIEWS = { conversation: /^Conversation/, tasks: /^Tasks/, digest: /^Digest/, needs: /^Needs you/ };

const [folder] = process.argv.slice(2);
const world = new World();
try {
  await buildTeam(world);
  const dashboard = await startDashboard(world);
  const browser = await launchChromium(world);
  world.onEnd(() => browser.close());
  for (const [look, options] of Object.entries(folder ? LOOKS : { light: LOOKS.light })) {
    const page = await browser.newPage({ ...options, deviceScaleFactor: folder ? 1 : 1.5 });
    await page.goto(dashboard.url);
    await page.getByRole('link', { name: /^shop/ }).click();
    await page.getByRole('link', { name: 'Needs you 5' }).waitFor();
    await page.getByText('Needs your answer').waitFor();
    for (const [view, name] of Object.entries(folder ? VIEWS : { conversation: VIEWS.conversation })) {
      await page.getByRole('link', { name }).click();
      await page.mouse.move(0, 0);
      await page.waitForTimeout(1000);
      // The temporary folder's name would differ in every picture.
      await page.evaluate((root) => {
        const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
        while (texts.nextNode()) texts.currentNode.nodeValue = texts.currentNode.nodeValue.replaceAll(root, '~/code');
      }, world.root);
      await page.screenshot({
        path: folder ? join(folder, `${view}-${look}.png`) : join(dirname(PROGRAM), '../docs/dashboard.png'),
      });
    }
  }
  await browser.close();
} finally {
  await world.end();
}
