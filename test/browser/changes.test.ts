import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { textOf as fileText } from '../support/work.js';
import { buildCheckout } from './support/checkout.js';
import { expectAccessible, test, textOf } from './support/test.js';

test('the person reads, comments on, undoes and restores work, by keyboard and on a phone', async ({ world, open }) => {
  const { hans, friedrich } = await buildCheckout(world);
  const tab = await open();
  const { page } = tab;
  const [byHans, byFriedrich] = [tab.region('Work of Hans'), tab.region('Work of Friedrich')];
  await tab.field.waitFor();
  expect(tab.requests.join()).not.toContain('highlight.js');
  await tab.press(tab.link('Changes'));
  await textOf(byHans).toContain('expiresAt: number;');
  await textOf(byHans).toContain('also changed by Friedrich');
  await textOf(byHans.locator('.hljs-keyword')).toContain('export');
  await textOf(byFriedrich).toMatch(/schema\.json\s+probable[\s\S]*refresh\.ts\s+builds on Hans/);
  await textOf(byFriedrich.locator('.added .word')).toContain('HttpError');
  await textOf(tab.region('Commits that have not landed')).toContain('Add the sessions table');
  await expectAccessible(page, 'Changes');

  await byHans.getByLabel('Turn of Hans').selectOption({ index: 2 });
  await textOf(byHans).toContain('Sessions now carry their expiry.');
  await textOf(byHans.locator('.file-name')).toBe('src/auth/session.ts');
  await tab.tabTo(byHans.getByRole('button', { name: 'Comment on line 3', exact: true }));
  for (const key of ['ArrowUp', 'ArrowDown', 'Enter']) await page.keyboard.press(key);
  await page.getByLabel('Comment to Hans').fill('Make this a setting');
  await hans.replace('src/auth/session.ts', 'import {', '// Sessions.\nimport {');
  await expect.poll(() => page.getByLabel('Comment to Hans').getAttribute('placeholder')).toContain('line 4');
  await tab.press(tab.button('Send to Hans'));
  await textOf(byHans).toContain('Sent as #');
  expect((await hans.hook('UserPromptSubmit', { prompt: 'Go on' })).context).toMatch(
    /src\/auth\/session\.ts:4[\s\S]*LIFETIME_MS[\s\S]*Make this a setting/,
  );

  await page.setViewportSize({ width: 390, height: 800 });
  await page.emulateMedia({ colorScheme: 'dark' });
  await friedrich.edit('<b>.html', '<img src=x onerror=alert(1)> é\n');
  await textOf(byFriedrich).toMatch(/<b>\.html[\s\S]*<img src=x onerror=alert\(1\)> é/);
  await expectAccessible(page, 'Changes on a phone');
  const dialog = page.getByRole('dialog');
  await tab.press(tab.button('Undo <b>.html'));
  await textOf(dialog).toContain('onerror');
  await expectAccessible(page, 'the undo dialog');
  await friedrich.edit('<b>.html', 'newer\n');
  await tab.press(tab.button('Undo this work'));
  await textOf(dialog).toContain('has changed since it was shown');
  await page.keyboard.press('Escape');
  await textOf(byFriedrich).toContain('newer');

  await tab.button("Undo all of Friedrich's work").click();
  // The second click of a double-click may land on the dialog that the first has opened.
  await tab.button('Undo this work').dispatchEvent('click', { detail: 2 });
  expect(await tab.button('Undo this work').getAttribute('aria-busy')).toBe('false');
  await tab.press(tab.button('Undo this work'));
  await textOf(dialog).toContain("Undone: Friedrich's work in 3 files.");
  expect(existsSync(join(world.project, '<b>.html'))).toBe(false);
  expect(fileText(world, 'src/auth/refresh.ts')).toContain('The session has expired.');
  await tab.press(tab.button('Put it back'));
  await textOf(dialog).toContain('Restored');
  expect(fileText(world, 'src/auth/refresh.ts')).toContain('HttpError');
  await page.keyboard.press('Escape');

  rmSync(join(world.project, '<b>.html'));
  await tab.needsLink.click();
  await textOf(tab.card("Friedrich's uncommitted work was removed").locator('.added')).toContain('newer');
  await expectAccessible(page, "a loss's card");
  await tab.press(tab.button("Restore Friedrich's lost work"));
  await expect.poll(() => existsSync(join(world.project, '<b>.html'))).toBe(true);
}, 120_000);
