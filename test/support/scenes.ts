// What the tests of the journal ask of it, and the checkout in which most of them play.
import { writeFileSync } from 'node:fs';
import { Journal } from '../../src/journal/journal.js';
import { openLosses } from '../../src/journal/losses.js';
import { allWork } from '../../src/journal/work.js';
import { worker } from './work.js';

export const WIPE = 'git reset -q --hard; git clean -qfd';

export const journalOf = (world, top = world.project) => Journal.find(world.store, top);

/** By file, its authors as the last look found them. A question mark stands for "probably". */
export async function authors(world, top = world.project) {
  const found = {};
  for (const { path, by, subagent, sure } of allWork((await journalOf(world, top)).tables))
    found[path] = [...(found[path] ?? []), `${by}${subagent ? `/${subagent}` : ''}${sure ? '' : '?'}`].sort();
  return Object.fromEntries(Object.entries(found).map(([path, names]) => [path, names.join(' ')]));
}

/** Those that need the person. */
export async function losses(world, top = world.project) {
  return openLosses((await journalOf(world, top)).tables).map(({ owner, paths }) => `${owner}: ${paths.join(' ')}`);
}

/** Makes the calls that are open a minute older. */
export async function aMinutePasses(world) {
  await (await journalOf(world)).write((tables) => tables.run('UPDATE calls SET startedAt = startedAt - 60000'));
}

export const CART = `export function add(items, item) {
  return [...items, item];
}

export function total(items) {
  return items.length;
}

export function clear() {
  return [];
}
`;
/** Arguments for `replace`: a change near the top of cart.ts, and one at its end. */
export const CHECK = ['cart.ts', '  return [...', '  if (!item) throw new Error("no item");\n  return [...'];
export const LOG = ['cart.ts', '  return [];', '  console.log("emptied by hand");\n  return [];'];
export const cartWith = (...changes) => changes.reduce((text, [, old, now]) => text.replace(old, now), CART);

/** Hans and Friedrich in a clean checkout. */
export async function shop(sim, makeRepository = () => sim.world.repository()) {
  const files = { 'cart.ts': CART, 'tax.ts': 'export const rate = 19;\n', '.gitignore': '.env\n' };
  for (const [name, text] of Object.entries(files)) writeFileSync(`${sim.world.project}/${name}`, text);
  makeRepository();
  return { hans: await worker(sim), friedrich: await worker(sim) };
}
