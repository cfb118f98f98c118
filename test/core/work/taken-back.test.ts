// One agent's edit takes back or moves part of another's uncommitted work.
import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { authors, CHECK, cartWith, LOG, losses, shop } from '../../support/scenes.js';
import { sqliteTest as test } from '../../support/test.js';

const COUNT = ['cart.ts', 'items.length', 'items.filter(Boolean).size'];
const NO_TOTAL = ['cart.ts', 'export function total(items) {\n  return items.length;\n}\n\n', ''];
const reversed = ([file, old, now]) => [
  file,
  now || '\nexport function clear',
  now ? old : `\n${old}export function clear`,
];
const CHANGES = [
  ['added line', LOG],
  ['changed line', COUNT],
  ['deletion', NO_TOTAL],
];

/** Hans has made a check and one more change, which Friedrich has taken back. */
async function takenBack(live, change) {
  const { world } = live;
  const { hans, friedrich } = await shop(live);
  world.git(world.project, 'config', 'user.name', 'test');
  world.git(world.project, 'config', 'user.email', 'test@example.invalid');
  await hans.replace(...CHECK);
  await hans.replace(...change);
  await friedrich.replace(...reversed(change));
  const commit = async (name) => {
    await world.cli(['commit', '--agent', name, '-m', `By ${name}`]);
    return world.git(world.project, 'show', 'HEAD:cart.ts');
  };
  return { world, hans, commit, onDisk: () => readFileSync(`${world.project}/cart.ts`, 'utf8') };
}

test.for(CHANGES)(
  "each commit is its author's own version after a peer took back its %s",
  async ([, change], { live }) => {
    const { world, commit } = await takenBack(live, change);
    expect((await world.run(['commit', '--agent', 'Friedrich', '-m', 'Early'])).stderr).toContain("Hans's in cart.ts");
    expect(await commit('Hans')).toBe(cartWith(CHECK, change));
    expect(await losses(world)).toEqual([]);
    expect(await commit('Friedrich')).toBe(cartWith(CHECK));
  },
);

test.for(CHANGES)('undoing the peer brings back the %s that it took', async ([, change], { live }) => {
  const { world, onDisk } = await takenBack(live, change);
  await world.cli(['undo', '--agent', 'Friedrich']);
  expect([onDisk(), await authors(world), await losses(world)]).toEqual([
    cartWith(CHECK, change),
    { 'cart.ts': 'Hans' },
    [],
  ]);
});

test.for(CHANGES)("a restored %s is its author's alone, and committed once", async ([, change], { live }) => {
  const { world, commit } = await takenBack(live, change);
  await world.cli(['restore', '--agent', 'Hans']);
  expect(await commit('Hans')).toBe(cartWith(CHECK, change));
  expect([await authors(world), await losses(world)]).toEqual([{}, []]);
});

test('an author that writes the lost line anew commits the new one only', async ({ live }) => {
  const { hans, commit } = await takenBack(live, LOG);
  const anew = ['cart.ts', 'export function clear', '// Forgets every item.\nexport function clear'];
  await hans.replace(...anew);
  expect(await commit('Hans')).toBe(cartWith(CHECK, anew));
});

test('a loss that the person has dismissed is in no commit', async ({ live }) => {
  const { world, commit } = await takenBack(live, LOG);
  await world.cli(['restore', '--dismiss', '1']);
  expect(await commit('Hans')).toBe(cartWith(CHECK));
});
