import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { name } from '../../package.json';
import { wouldNotLast } from '../../src/setup/runner-cache.js';
import { test } from '../support/test.js';
import { PROGRAM } from '../support/world.js';

const NPX = '.npm/_npx/0123456789abcdef';
const ADDRESS = 'git+https://git.example/tools/chat.git';

/** The package's folder in a cache that has recorded this address. */
function cached(world, cache, address) {
  const folder = world.folder(cache, 'node_modules', name);
  writeFileSync(join(world.root, cache, 'package.json'), JSON.stringify({ dependencies: { [name]: address } }));
  return folder;
}

test.for([
  [NPX, ADDRESS, 'npx', ADDRESS],
  [NPX, 'github:tools/chat#semver:^1', 'npx', "'github:tools/chat#semver:^1'"],
  [NPX, 'git+ssh://git@git.example/chat.git', 'npx', 'git+ssh://git@git.example/chat.git'],
  [NPX, 'git+https://me:secret@git.example/chat.git', 'npx', 'GIT_URL'],
  [NPX, '^0.2.0', 'npx', 'GIT_URL'],
  [NPX, undefined, 'npx', 'GIT_URL'],
  ['.cache/pnpm/dlx/abc123/19a-4f2', ADDRESS, 'pnpm dlx', ADDRESS],
  ['bunx-501-chat@latest', ADDRESS, 'bunx', ADDRESS],
])('a copy in %s that came from %s is told how to install', ([cache, address, runner, word], { world }) => {
  const message = wouldNotLast(join(cached(world, cache, address), 'dist/index.js'))?.message;
  expect(message).toContain(`the cache of ${runner},`);
  expect(message.split('\n').at(-1)).toBe(`  npm install -g "./$(npm pack --silent ${word})"`);
});

test.for(['lib', 'dlx/shop/app', '_npx/shop'])('a copy in %s lasts', (folder, { world }) => {
  expect(wouldNotLast(join(cached(world, folder, ADDRESS), 'dist/index.js'))).toBeUndefined();
});

test("from npx's cache, setup does only what names no path", async ({ world }) => {
  const [folder, dist] = [cached(world, NPX, ADDRESS), dirname(PROGRAM)];
  cpSync(dist, join(folder, 'dist'), { recursive: true });
  cpSync(join(dist, '../package.json'), join(folder, 'package.json'));
  symlinkSync(join(dist, '../node_modules'), join(folder, 'node_modules'), 'junction');
  const setup = (...args) =>
    world.run(['setup', 'claude', ...args], { command: [process.execPath, join(folder, 'dist/index.js')] });
  const refused = { code: 1, stdout: '', stderr: expect.stringContaining(`would not last`) };

  expect(await setup('--rooms', 'repository')).toMatchObject(refused);
  expect(await setup('--local')).toMatchObject(refused);
  expect([...readdirSync(world.home), ...readdirSync(world.project)]).toEqual([]);

  expect(await setup('--local', '--portable')).toMatchObject({ code: 0 });
  expect(await setup('--local')).toMatchObject({ code: 0 });
  expect(await setup('--local', '--no-portable')).toMatchObject(refused);
  expect(readFileSync(join(world.project, '.mcp.json'), 'utf8')).not.toContain('_npx');
  expect(await setup('--local', '--remove')).toMatchObject({ code: 0 });
  expect(readdirSync(world.project)).toEqual([]);
});
