import { chmodSync, readFileSync, renameSync } from 'node:fs';
import { expect } from 'vitest';
import { test } from '../support/test.js';
import { PROGRAM } from '../support/world.js';

const NO_URL = { env: { AGENT_MESSAGING_URL: '' } };
/** Root ignores file modes, unless it gives up the capability to. */
const AS_USER = [
  ...(process.getuid?.() === 0 ? ['setpriv', '--bounding-set=-dac_override'] : []),
  process.execPath,
  PROGRAM,
];

const setUrl = (world, url, options) => world.run(['setup', 'claude', '--url', url], { ...NO_URL, ...options });
const checks = async (world, cwd) => JSON.parse((await world.run(['doctor', '--json'], { ...NO_URL, cwd })).stdout);
const storeIn = async (world, cwd) => (await checks(world, cwd)).find(({ name }) => name === 'store').detail;

function rename(world) {
  renameSync(world.project, `${world.root}/market`);
  return `${world.root}/market`;
}

test.for(['before', 'after'])(
  'with a marker from %s setup --url, a renamed project keeps its store',
  async (when, { world }) => {
    if (when === 'before') await world.cli(['init'], NO_URL);
    await setUrl(world, world.env.AGENT_MESSAGING_URL);
    if (when === 'after') await world.cli(['init'], NO_URL);
    await world.cli(['send', 'kept'], NO_URL);
    const cwd = rename(world);
    expect(await world.history({ ...NO_URL, cwd })).toMatchObject([{ content: 'kept' }]);
    expect(await storeIn(world, cwd)).toMatch(/^postgres:/);
  },
);

test('without a marker, doctor says that a renamed project has left its store', async ({ world }) => {
  await setUrl(world, world.env.AGENT_MESSAGING_URL);
  expect(await checks(world, rename(world))).toContainEqual({
    name: 'room',
    status: 'warn',
    detail: expect.stringContaining(`${world.project} is set to use PostgreSQL, but the folder is gone`),
    fix: expect.stringContaining('setup --url'),
  });
});

test("setup --url local in a repository's subfolder moves the project, and names it", async ({ world }) => {
  world.repository();
  await setUrl(world, world.env.AGENT_MESSAGING_URL);
  const cwd = world.folder('shop', 'src');
  expect((await setUrl(world, 'local', { cwd })).stdout).toContain(
    `Put ${world.project} on the store at ${world.store}`,
  );
  expect(await storeIn(world, cwd)).toBe(world.store);
});

test('setup --url local where no database is set says so', async ({ world }) => {
  await setUrl(world, world.env.AGENT_MESSAGING_URL);
  const cwd = world.folder('shop', 'src');
  expect((await setUrl(world, 'local', { cwd })).stdout).toContain(`${cwd} is on the local store already`);
});

test.runIf(process.platform === 'linux').for([
  ['store.db', 0o400],
  ['.', 0o500],
])('setup --url local with a read-only %s says why not, and changes nothing', async ([name, mode], { world }) => {
  await world.cli(['send', 'local'], NO_URL);
  await setUrl(world, world.env.AGENT_MESSAGING_URL);
  const config = readFileSync(`${world.store}/config.json`, 'utf8');
  chmodSync(`${world.store}/${name}`, mode);
  const result = await setUrl(world, 'local', { command: AS_USER });
  chmodSync(`${world.store}/${name}`, 0o700);
  expect(result).toMatchObject({ code: 1, stderr: expect.stringMatching(/cannot be written|Cannot write/) });
  expect(readFileSync(`${world.store}/config.json`, 'utf8')).toBe(config);
});
