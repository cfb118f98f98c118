import axe from 'axe-core';
import { expect } from 'vitest';
import { range } from '../support/test.js';
import { test, textOf } from './support/test.js';

const PHONE = { width: 375, height: 700 };
const CLIPBOARD = { permissions: ['clipboard-read', 'clipboard-write'] };
const fenced = (language, code) => `\`\`\`${language}\n${code}\n\`\`\``;
const clipboard = (tab) => expect.poll(() => tab.page.evaluate('navigator.clipboard.readText()'));
const hiddenWidth = (locator) => locator.evaluate((element) => element.scrollWidth - element.clientWidth);

const AS_WRITTEN = [
  '60*60*24',
  '* * * * * job',
  'jobs:\n  build:\n    - run:  npm ci',
  '2**10 and 3**4',
  'SELECT count(*) FROM a UNION SELECT count(*) FROM b',
  'allow "*" or "*"',
  'int (*f)(void*)',
  '(a+b)*(c+d)*e',
  'src/*.ts and test/*.ts',
  '**/*.ts and src/**',
  '*.ts or index.*',
  '3~5 or 10~20',
  '~/one and ~/two~',
  'pkg/__init__.py',
  'call __init__ first',
  'C:\\Users\\me\\.env',
  '\\\\server\\share\\_build\\*.dll',
  'make \\\nall',
  '^\\d+\\.\\d+$',
  '&amp; &#65; handlers[0](event)',
  '| a |\n|---|\n| one | two |',
];

test('sums, globs, ranges and paths are shown as written', async ({ world, open }) => {
  const hans = await world.agent();
  const tab = await open();
  for (const text of AS_WRITTEN) {
    const shown = await tab
      .message(await hans.send(text))
      .locator('.markdown')
      .innerText();
    expect.soft(shown).toBe(text);
  }
});

test('real Markdown renders, and a message can be viewed and copied as plain text', async ({ world, open }) => {
  const text = '**Bold:** 60*60, (*emphasis*), _more_, `code`, ~~gone~~ and **`both`**.\n- ✅**last**:12';
  const id = await (await world.agent()).send(text);
  const tab = await open(CLIPBOARD);
  const inside = (selector) => textOf(tab.message(id).locator(`.markdown ${selector}`));
  await inside('strong').toBe('Bold:\nboth\nlast');
  await inside('em').toBe('emphasis\nmore');
  await inside('code').toBe('code\nboth');
  await inside('del').toBe('gone');
  await tab.button(`Plain text of #${id}`).press('Enter');
  await textOf(tab.message(id)).toContain(text);
  await tab.button(`Copy #${id}`).press('Enter');
  await clipboard(tab).toBe(text);
});

test('a copy that the browser refuses says so', async ({ world, open }) => {
  const id = await (await world.agent()).send('words');
  const tab = await open();
  await tab.page.evaluate('navigator.clipboard.writeText = () => Promise.reject(new Error()); undefined');
  await tab.button(`Copy #${id}`).click();
  await textOf(tab.message(id)).toContain('refused to copy');
});

test('on a phone, tables and code scroll sideways and numbers stay whole', async ({ world, open }) => {
  const hans = await world.agent();
  const table = await hans.send(`| n | path |\n|---|---|\n| 128 | ${'long/'.repeat(30)} and words |`);
  const list = await hans.send('99. one\n100. two\n1000. three');
  const long = await hans.send(`**kept**\n\n${fenced('json', 'x'.repeat(4000))}\n\n${'y'.repeat(3000)}`);
  const tab = await open({ viewport: PHONE });
  const lines = await tab.log.getByRole('cell', { name: '128' }).evaluate((cell) => {
    const text = document.createRange();
    text.selectNodeContents(cell);
    return text.getClientRects().length;
  });
  expect(lines).toBe(1);
  for (const frame of [tab.message(table).locator('.table-frame'), tab.message(long).locator('pre')]) {
    expect(await hiddenWidth(frame)).toBeGreaterThan(0);
    await frame.press('ArrowRight');
    await expect.poll(() => frame.evaluate((element) => element.scrollLeft)).toBeGreaterThan(0);
  }
  await textOf(tab.message(long).locator('.markdown strong')).toBe('kept');
  const items = tab.message(list).locator('li');
  expect(await items.evaluateAll((all) => all.map(({ value }) => value))).toEqual([99, 100, 1000]);
  const spare = await tab
    .message(list)
    .locator('ol')
    .evaluate((element) => {
      const style = getComputedStyle(element);
      const pen = Object.assign(document.createElement('canvas').getContext('2d'), { font: style.font });
      return Number.parseFloat(style.paddingLeft) - pen.measureText('1000. ').width;
    });
  expect(spare).toBeGreaterThanOrEqual(0);
  expect(await hiddenWidth(tab.log)).toBe(0);
});

test('a message of 400 lines is folded, and stays in place once unfolded', async ({ world, open }) => {
  const hans = await world.agent();
  const id = await hans.send(
    range(400)
      .map((line) => `line ${line}`)
      .join('\n'),
  );
  const tab = await open();
  const box = () => tab.message(id).boundingBox();
  expect((await box()).height).toBeLessThan(450);
  await tab.button('Show all 400 lines').press('Enter');
  await expect.poll(async () => (await box()).height).toBeGreaterThan(4000);
  await tab.message(await hans.send('next')).waitFor();
  expect((await box()).y).toBeGreaterThan(0);
  await tab.button('Show less').press('Enter');
  await expect.poll(async () => (await box()).height).toBeLessThan(450);
});

test('only real names are highlighted', async ({ world, open }) => {
  const [hans, friedrich] = [await world.agent(), await world.agent()];
  const real = [`@${friedrich.name.toLowerCase()}`, '@all', '@Human'];
  const id = await hans.send(`@Fridrich ${real.join(' ')}`);
  await textOf((await open()).message(id).locator('.mention')).toBe(real.join('\n'));
});

test('the highlighter is loaded only for code in a language, which can be copied', async ({ world, open }) => {
  const hans = await world.agent();
  const tab = await open(CLIPBOARD);
  const loads = () => tab.requests.filter((url) => url.endsWith('/highlight.js'));
  await tab.message(await hans.send(fenced('', 'const plain = 1;'))).waitFor();
  expect(loads()).toEqual([]);
  const code = 'const tag = "<u data-raw>";';
  const message = tab.message(await hans.send(`${fenced('nosuch', 'let a')}\n${fenced('ts', code)}`));
  await textOf(message.locator('.hljs-keyword')).toBe('const');
  await textOf(message.locator('pre')).toBe(`let a\n${code}`);
  expect(loads()).toHaveLength(1);
  await message.getByRole('button', { name: 'Copy code' }).last().press('Enter');
  await clipboard(tab).toBe(code);
});

test.for([
  ['light', { width: 1400, height: 1000 }],
  ['dark', { width: 1400, height: 1000 }],
  ['light', { width: 375, height: 1200 }],
])(
  'axe finds nothing serious in code, a table and a task offer: %s, %o',
  async ([colorScheme, viewport], { world, open }) => {
    const [hans, friedrich] = [await world.agent(), await world.agent()];
    const tab = await open({ colorScheme, viewport, hasTouch: viewport.width < 700 });
    await hans.send(
      range(60)
        .map((line) => `step ${line}`)
        .join('\n'),
    );
    await hans.send(`| n | path |\n|---|---|\n| 128 | ${'long/'.repeat(40)} |\n\n99. one\n100. two`);
    await world.cli(['task', 'add', 'Round the cart', '--to', friedrich.name]);
    await textOf(tab.log.locator('.from-system')).toContain('Round the cart');
    const id = await hans.send(
      fenced('ts', `// Rounds\nfunction total(n: number) {\n  return '${'price '.repeat(30)}' + 1;\n}`),
    );
    await tab.message(id).locator('.hljs-comment').waitFor();
    await tab.message(id).focus();
    await tab.page.evaluate(axe.source);
    const { violations } = await tab.page.evaluate('axe.run(".conversation")');
    expect(violations.filter(({ impact }) => impact === 'serious' || impact === 'critical')).toEqual([]);
  },
);
