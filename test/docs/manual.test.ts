import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

const pagesIn = (folder, options = {}) =>
  readdirSync(folder, options)
    .filter((file) => file.endsWith('.md'))
    .map((file) => join(folder, file));

const DOCS = pagesIn('docs', { recursive: true });
const NOT_THE_MANUAL = ['tools.md', 'architecture.md', 'performance.md'].map((file) => join('docs', file));

const proseOf = (page) => readFileSync(page, 'utf8').replace(/^```.*?^```/gms, '');

/** As GitHub makes them. */
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );

function resolves(page, link) {
  const [path, anchor] = link.split('#');
  const target = path ? join(dirname(page), path) : page;
  return existsSync(target) && (anchor === undefined || anchorsOf(target).includes(anchor));
}

test('the manual has at most 14,000 words', () => {
  const manual = ['README.md', ...DOCS.filter((page) => !NOT_THE_MANUAL.includes(page))];
  const words = manual.flatMap((page) => readFileSync(page, 'utf8').match(/\S+/g));
  expect(words.length).toBeLessThanOrEqual(14_000);
});

test.each([...pagesIn('.'), ...DOCS])('every relative link in %s leads to a file and a heading', (page) => {
  const links = [...proseOf(page).matchAll(/\]\((?!\w+:)([^)\s]+)\)/g)].map(([, link]) => link);
  expect(links.filter((link) => !resolves(page, link))).toEqual([]);
});
