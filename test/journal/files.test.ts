import { readFileSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { authors, losses, shop, WIPE } from '../support/scenes.js';
import { test } from '../support/test.js';
import { follow, offerIn, shell, textOf } from '../support/work.js';

/** Every file's name, kind, mode and bytes. */
const snapshot = (world) =>
  shell(
    world,
    `find . -name .git -prune -o -type l -printf '%p -> %l\\n' -o -type f -printf '%p %m ' -exec sha256sum {} \\; | sort`,
  ).stdout;

const FILTER = `git config filter.strip.clean "sed '/^output/d'"; echo '*.nb filter=strip' > .gitattributes`;

test.for([
  ['binary files', "printf 'a\\0b' > old.bin", "printf 'a\\0c\\377' > old.bin; printf '\\0\\r\\n\\310' > new.bin"],
  ['CRLF and mixed line ends', "printf 'a\\r\\nb\\r\\n' > x.txt", "printf 'a\\r\\nc\\nb\\r\\nd' > x.txt"],
  [
    'CRLF that git converts',
    "git config core.autocrlf true; printf 'a\\r\\nb\\r\\n' > x.txt",
    "printf 'c\\r\\n' >> x.txt",
  ],
  [
    'Latin-1 and UTF-16',
    "printf 'gr\\374n\\n' > x.txt",
    "printf 'wei\\337\\n' >> x.txt; printf '\\377\\376a\\0' > y.txt",
  ],
  [
    'odd names',
    'echo a > "ä b"',
    `for n in "ä b" $'-it\\'s a\\n$name*' ':(top)x' 'a\\b' '"q"' ' '; do echo "in $n" >> "./$n"; done`,
  ],
  ['an empty file, and an emptied one', '', ': > empty; : > tax.ts'],
  ['links', 'ln -s cart.ts old', 'ln -sfn nowhere old; ln -s .. up; rm tax.ts; ln -s cart.ts tax.ts'],
  ['modes', '', 'chmod +x tax.ts; echo key > private; chmod 600 private'],
  ['a rename, a change of case and a deletion', '', 'git mv cart.ts basket.ts; mv tax.ts Tax.ts; rm .gitignore'],
  ['a folder in the place of a file', '', 'rm tax.ts; mkdir tax.ts; echo inner > tax.ts/index.ts'],
  ['a file in the place of a folder', 'mkdir lib; echo inner > lib/index.ts', 'rm -r lib; echo flat > lib'],
  ['a file under a clean filter', `${FILTER}; echo code > x.nb`, "printf 'more code\\noutput 42\\n' >> x.nb"],
  ['a file of 10 MiB', '', 'head -c 10485760 /dev/urandom > large.bin'],
])('%s come back byte for byte', async ([, committed, work], { live, world }) => {
  const { hans, friedrich } = await shop(live, () => {
    shell(world, `git init -qb main\n${committed}`);
    world.repository();
  });
  const clean = snapshot(world);
  await hans.script(work);
  const before = snapshot(world);
  expect(before).not.toBe(clean);
  await friedrich.script(WIPE);
  expect(follow(world, await hans.news())).toMatchObject({ status: 0, stderr: '' });
  expect(snapshot(world)).toBe(before);
  expect(await losses(world)).toEqual([]);
  expect([...new Set(Object.values(await authors(world)))]).toEqual(['Hans?']);
});

test('a merge keeps the bytes and line ends of both sides', async ({ live, world }) => {
  const file = `${world.project}/x.txt`;
  writeFileSync(file, 'gr\xfcn\r\nrot\r\n', 'latin1');
  const { hans, friedrich } = await shop(live);
  await hans.script("printf 'wei\\337\\r\\n' >> x.txt");
  await friedrich.script(`${WIPE}; sed -i '1i bl\\xe4ulich\\r' x.txt`);
  follow(world, await hans.news());
  expect(readFileSync(file, 'latin1')).toBe('bl\xe4ulich\r\ngr\xfcn\r\nrot\r\nwei\xdf\r\n');
});

test('a file over 10 MiB is told as lost, and refused by name', async ({ live, world }) => {
  const { hans, friedrich } = await shop(live);
  await hans.script('truncate -s 10485761 huge.bin');
  await friedrich.script(WIPE);
  expect(await hans.news()).toMatch(/huge\.bin was removed\. No copy is saved/);
  await hans.script('truncate -s 2G huger.bin; echo small > small.txt');
  await friedrich.script(WIPE);
  expect(follow(world, await hans.news()).stderr).toContain('huger.bin has no copy');
  expect(textOf(world, 'small.txt')).toBe('small\n');
});

test('a binary file that has been written since is left as it is', async ({ live, world }) => {
  const { hans, friedrich } = await shop(live);
  await hans.script("printf 'a\\0' > logo.png");
  await friedrich.script(WIPE);
  await friedrich.script("printf 'b\\0' > logo.png");
  const { stderr } = follow(world, await hans.news());
  expect([textOf(world, 'logo.png'), shell(world, offerIn(stderr), world.root).stdout]).toEqual(['b\0', 'a\0']);
});

test('the person is told of a name that is not UTF-8, and the other files are recorded', async ({ live, world }) => {
  const { hans } = await shop(live);
  await hans.script("echo x > $'gr\\374n.txt'; echo y > plain.txt; mkfifo pipe");
  expect(hans.shown).toMatch(/gr.n\.txt.* is not UTF-8/);
  expect(await authors(world)).toEqual({ 'plain.txt': 'Hans?' });
});
