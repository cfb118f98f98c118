// Faults made by the operating system, not by SQLite's settings.
import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect } from 'vitest';
import { generatedRoom } from './support/room-files.js';
import { startSession } from './support/session.js';
import { test } from './support/test.js';
import { PROGRAM } from './support/world.js';

const linuxTest = test.runIf(process.platform === 'linux');

async function storeCheck(world, options) {
  return JSON.parse((await world.run(['doctor', '--json'], options)).stdout).find(({ name }) => name === 'store');
}

linuxTest(
  'when the files cannot grow, a send is refused with the remedy, and later ones work with nothing lost',
  async ({ world }) => {
    const hans = await world.agent({
      era: '2025',
      command: ['sh', '-c', 'trap "" XFSZ; exec "$0" "$1"', process.execPath, PROGRAM],
    });
    const limit = (size) => execFileSync('prlimit', ['--pid', String(hans.pid), `--fsize=${size}:`]);
    limit(1_000_000);
    const acknowledged = [];
    let result = { isError: false };
    while (!result.isError && acknowledged.length < 100) {
      const message = `${acknowledged.length} ${'x'.repeat(30_000)}`;
      result = await hans.raw('send_message', { message });
      if (!result.isError) acknowledged.push(message);
    }
    expect(result.text).toMatch(/The store in .*\.agent-messaging .*space/);
    limit('unlimited');
    await hans.send('again');
    expect((await world.history()).slice(1).map(({ content }) => content)).toEqual([...acknowledged, 'again']);
  },
);

linuxTest('a read-only home is named with the remedy, and is unchanged', async ({ world }) => {
  await world.cli(['send', 'kept']);
  const files = readdirSync(world.store).map((name) => `${world.store}/${name}`);
  for (const path of [...files, world.store]) chmodSync(path, path === world.store ? 0o500 : 0o400);
  // Root ignores file modes, unless it gives up the capability to.
  const asUser = process.getuid() === 0 ? ['setpriv', '--bounding-set=-dac_override'] : [];
  const options = { command: [...asUser, process.execPath, PROGRAM] };
  expect(await world.run(['send', 'no'], options)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`${world.store} cannot be written`),
  });
  expect(await storeCheck(world, options)).toMatchObject({
    status: 'fail',
    fix: expect.stringContaining('AGENT_MESSAGING_HOME'),
  });
  for (const path of [world.store, ...files]) chmodSync(path, 0o700);
  expect(await world.history()).toMatchObject([{ content: 'kept' }]);
});

test('doctor finds damage that everyday calls do not touch, and changes nothing of it', async ({ world }) => {
  await world.cli(['import', generatedRoom(world, 600)]);
  expect(await storeCheck(world)).toMatchObject({ status: 'ok' });
  const file = `${world.store}/store.db`;
  const bytes = readFileSync(file);
  const block = bytes.indexOf(Buffer.from([0x1f, 0x8b, 0x08]));
  writeFileSync(file, bytes.fill(7, block + 20, block + 60));
  expect(await world.cli(['tail'])).toContain('message 599');
  expect(await storeCheck(world)).toMatchObject({
    status: 'fail',
    detail: expect.stringContaining('damaged'),
    fix: expect.stringContaining('backup'),
  });
  expect(readFileSync(file).equals(bytes)).toBe(true);
});

test('a store from a newer version stops no hook, and doctor says to upgrade', async ({ world }) => {
  await world.cli(['send', 'kept']);
  const db = new DatabaseSync(`${world.store}/store.db`);
  db.exec('INSERT INTO migrations VALUES (99, 1)');
  expect((await startSession(world, 'claude')).started).toMatchObject({ code: 0, json: {} });
  expect(await storeCheck(world)).toMatchObject({ status: 'fail', fix: expect.stringContaining('Upgrade') });
  db.exec('DELETE FROM migrations WHERE version = 99');
  db.close();
  expect(await world.history()).toMatchObject([{ content: 'kept' }]);
});
