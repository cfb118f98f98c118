import { cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { carryCopies } from '../../src/journal/carrying.js';
import { Journal } from '../../src/journal/journal.js';
import { test } from '../support/test.js';

test('an import that is cut short and begun again carries each copy once, and passes over what is none', async ({
  world,
}) => {
  const folder = `${world.store}/copies/one`;
  const header = JSON.stringify({ path: `${world.repository()}/a.ts`, agent: 'Hans', mode: 0o644 });
  mkdirSync(folder, { recursive: true });
  const files = { '1000-1': `${header}\nfirst`, '2000-1': `${header}\nsecond`, '3000-1': '{}\n', '../total': '11' };
  for (const [name, text] of Object.entries(files)) writeFileSync(`${folder}/${name}`, text);
  cpSync(folder, `${world.root}/kept`, { recursive: true });
  await carryCopies(world.store);
  cpSync(`${world.root}/kept`, folder, { recursive: true });
  await carryCopies(world.store);
  const { tables } = await Journal.find(world.store, world.project);
  const copies = tables.all('SELECT at, digest FROM copies ORDER BY at');
  expect(copies.map(({ at, digest }) => `${at} ${tables.blob(digest)}`)).toEqual(['1000 first', '2000 second']);
  expect(existsSync(`${world.store}/copies`)).toBe(false);
});
