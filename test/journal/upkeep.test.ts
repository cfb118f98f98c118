import { readdirSync, renameSync, statSync } from 'node:fs';
import { expect } from 'vitest';
import { DAY } from '../../src/base/clock.js';
import { prune } from '../../src/journal/pruning.js';
import { authors, CHECK, cartWith, journalOf, shop, WIPE } from '../support/scenes.js';
import { test } from '../support/test.js';
import { follow, sharedCheckout, shell, textOf, worker, writeConfig } from '../support/work.js';

const copies = async (world, options) =>
  JSON.parse(await world.cli(['restore', '--list', '--json'], options)).map(({ path }) => path);

test.for([
  ['7 days', (journal) => prune(journal, Date.now() + 8 * DAY)],
  ['the size limit', (journal) => prune(journal, Date.now(), 1)],
])('past %s, only copies of uncommitted work and of open losses stay', async ([, act], { live, world }) => {
  const { hans, friedrich } = await sharedCheckout(live);
  await hans.edit('a.ts', 'a second version\n');
  await friedrich.script('rm new.ts');
  const journal = await journalOf(world);
  await act(journal);
  const kept = journal.tables.all('SELECT bytes FROM blobs').map(({ bytes }) => Buffer.from(bytes).toString());
  expect(kept.sort()).toEqual(['a second version\n', 'new by Hans\n']);
  follow(world, await hans.news());
  expect(textOf(world, 'new.ts')).toBe('new by Hans\n');
});

test('the oldest spare copies go first', async ({ live, world }) => {
  const { hans } = await shop(live);
  for (const letter of 'abc') await hans.edit('x.txt', `${'x'.repeat(998)} ${letter}`);
  const journal = await journalOf(world);
  await prune(journal, Date.now(), 1500);
  const kept = journal.tables.all('SELECT bytes FROM blobs').map(({ bytes }) => String.fromCharCode(bytes.at(-1)));
  expect(kept.sort()).toEqual(['b', 'c']);
});

test('restore prunes nothing, so the copy that it is asked for is there', async ({ live, world }) => {
  const { hans } = await sharedCheckout(live);
  await hans.edit('a.ts', 'a second version\n');
  await (await journalOf(world)).write((tables) => {
    tables.run('UPDATE copies SET at = at - $1', 8 * DAY);
    tables.setFact('prunedAt', 0);
  });
  shell(world, 'echo mine > notes.txt');
  const first = [
    'restore',
    '--print',
    '--before',
    new Date((await journalOf(world)).tables.get('SELECT MIN(at) + 1 AS at FROM copies').at).toISOString(),
    'a.ts',
  ];
  expect(await world.cli(first)).toBe('by Hans\n');
  await hans.script('true');
  expect((await world.run(first)).stderr).toContain('There is no copy');
});

test('a checkout that is over its limit evicts nothing of another', async ({ live, world }) => {
  const { hans } = await sharedCheckout(live);
  await hans.edit('a.ts', 'a second version\n');
  const top = world.repository(world.folder('other'));
  await (await worker(live, { cwd: top })).edit('x.txt', 'x');
  await prune(await journalOf(world, top), Date.now() + 8 * DAY, 1);
  expect((await journalOf(world)).tables.all('SELECT digest FROM blobs')).toHaveLength(3);
});

test('a project that is moved keeps its authors and its copies', async ({ live, world }) => {
  const { hans } = await shop(live);
  await hans.replace(...CHECK);
  const cwd = `${world.root}/moved`;
  renameSync(world.project, cwd);
  shell(world, WIPE, cwd);
  await world.cli(['restore', 'cart.ts'], { cwd });
  expect([textOf(world, `${cwd}/cart.ts`), await authors(world, cwd)]).toEqual([
    cartWith(CHECK),
    { 'cart.ts': 'Hans' },
  ]);
});

test('ignored files get no copy, the journal is private, and forget deletes it', async ({ live, world }) => {
  const { hans } = await sharedCheckout(live);
  await hans.edit('debug.log', 'x');
  expect((await copies(world)).sort()).toEqual(['a.ts', 'new.ts']);
  const { folder } = await journalOf(world);
  for (const name of ['.', ...readdirSync(folder)]) expect(statSync(`${folder}/${name}`).mode & 0o077).toBe(0);
  await world.cli(['forget', '--yes']);
  expect(await copies(world)).toEqual([]);
});

test('with saveCopies off, no content is kept, work goes by whole files, and a loss is still told', async ({
  live,
  world,
}) => {
  writeConfig(world, { saveCopies: false });
  const { hans, friedrich } = await shop(live);
  await hans.replace(...CHECK);
  await friedrich.run('echo "// emptied" >> cart.ts');
  expect([await hans.news(), await authors(world)]).toEqual(['', { 'cart.ts': 'Friedrich Hans' }]);
  await friedrich.script(WIPE);
  expect(await hans.news()).toMatch(/cart\.ts was removed.*No copy is saved/);
  expect(shell(world, `grep -rlE 'no item|emptied|items.length' ${world.store}`).stdout).toBe('');
});

test.for([
  [true, false],
  [false, true],
])(
  'when saveCopies goes from %s to %s, work keeps its author and nothing is told',
  async ([was, is], { live, world }) => {
    writeConfig(world, { saveCopies: was });
    const { hans, friedrich } = await shop(live);
    await hans.replace(...CHECK);
    writeConfig(world, { saveCopies: is });
    await friedrich.script('touch cart.ts');
    expect([await hans.news(), await authors(world)]).toEqual(['', { 'cart.ts': 'Hans' }]);
  },
);

test('past 5,000 uncommitted files, tracked and named ones are recorded, and the person is told', async ({
  live,
  world,
}) => {
  const { hans } = await shop(live);
  await hans.script('mkdir out; cd out; seq 5001 | xargs touch; echo more >> ../tax.ts');
  await hans.run('echo named > named.ts');
  expect(await authors(world)).toEqual({ 'tax.ts': 'Hans?', 'named.ts': 'Hans' });
  expect(hans.shown).toContain('over 5,000 uncommitted files');
});

test('an agent that is alone has a copy of everything uncommitted before its first command', async ({
  live,
  world,
}) => {
  shell(world, 'echo mine > notes.txt', world.repository());
  await worker(live);
  expect(await copies(world)).toEqual(['notes.txt']);
});
