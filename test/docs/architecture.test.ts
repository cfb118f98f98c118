import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { CLIENTS } from '../../src/clients/index.js';

const SOURCES = readdirSync('src', { recursive: true })
  .filter((file) => file.endsWith('.ts'))
  .map((file) => join('src', file));

/** Comments may give a client as an example. */
const codeOf = (file) => readFileSync(file, 'utf8').replace(/\/\*\*.*?\*\/|^\s*\/\/[^\n]*/gms, '');

const LIST = join('src', 'clients', 'index.ts');
const HELP = ['hook.ts', 'setup.ts'].map((file) => join('src', 'cli', 'commands', file));

test.each(CLIENTS.map(({ id }) => id))('no code names %s but its folder, the list and examples in help', (id) => {
  const naming = SOURCES.filter((file) => new RegExp(`\\b${id}\\b`, 'i').test(codeOf(file)));
  const folders = CLIENTS.filter((client) => client.id === id || client.alsoRunsHooksOf?.id === id).map((client) =>
    join('src', 'clients', client.id),
  );
  expect(naming.filter((file) => !folders.includes(dirname(file)) && !HELP.includes(file))).toEqual([LIST]);
});
