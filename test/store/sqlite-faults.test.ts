// Faults made by the operating system, not by SQLite's settings.
import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect } from 'vitest';
import { generatedRoom } from '../support/room-files.js';
import { startSession } from '../support/session.js';
import { test } from '../support/test.js';
import { PROGRAM } from '../support/world.js';

const linuxTest = test.runIf(process.platform === 'linux');
/** Root ignores file modes, unless it gives up the capability to. */
const AS_USER = {
  command: [
    ...(process.getuid?.() === 0 ? ['setpriv', '--bounding-set=-dac_override'] : []),
    process.execPath,
    PROGRAM,
  ],
};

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
  expect(await world.run(['send', 'no'], AS_USER)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`${world.store} cannot be written`),
  });
  expect(await storeCheck(world, AS_USER)).toMatchObject({
    status: 'fail',
    fix: expect.stringContaining('AGENT_MESSAGING_HOME'),
  });
  for (const path of [world.store, ...files]) chmodSync(path, 0o700);
  expect(await world.history()).toMatchObject([{ content: 'kept' }]);
});

linuxTest('doctor fails a store that opens but cannot grow', async ({ world }) => {
  await (await world.agent()).send('kept');
  const room = statSync(`${world.store}/store.db-wal`).size + 4096;
  const command = [
    'prlimit',
    `--fsize=${room}`,
    'sh',
    '-c',
    'trap "" XFSZ; exec "$@"',
    'sh',
    process.execPath,
    PROGRAM,
  ];
  expect(await storeCheck(world, { command })).toMatchObject({ status: 'fail', fix: expect.stringContaining('space') });
  expect(await storeCheck(world)).toMatchObject({ status: 'ok' });
});

linuxTest('doctor fails a read-only store.db in a writable folder', async ({ world }) => {
  await world.cli(['send', 'kept']);
  chmodSync(`${world.store}/store.db`, 0o400);
  expect(await storeCheck(world, AS_USER)).toMatchObject({ status: 'fail', fix: expect.stringContaining('its files') });
});

linuxTest('init leaves the project alone when store.db is read-only', async ({ world }) => {
  await world.cli(['send', 'kept']);
  chmodSync(`${world.store}/store.db`, 0o400);
  expect(await world.run(['init'], AS_USER)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('cannot be written'),
  });
  expect(readdirSync(world.project)).not.toContain('.agent-messaging.json');
});

function bySql(statement) {
  return (file) => {
    const db = new DatabaseSync(file);
    db.exec(`${statement}; PRAGMA wal_checkpoint(TRUNCATE)`);
    db.close();
  };
}

function overwriting(range) {
  return (file) => {
    const bytes = readFileSync(file);
    writeFileSync(file, bytes.fill(7, ...range(bytes)));
  };
}

const GZIP = Buffer.from([0x1f, 0x8b, 0x08]);
const pageOf = (offset) => [offset - (offset % 2048), offset - (offset % 2048) + 2048];

/** In a room of 600, two blocks hold the first 512. */
const DAMAGE = [
  ['bytes of a block', overwriting((bytes) => [bytes.indexOf(GZIP) + 20, bytes.indexOf(GZIP) + 60]), 256],
  ['a missing block', bySql('DELETE FROM blocks WHERE first_id = 257'), 256],
  ['a garbled row', bySql("UPDATE messages SET body = '{x' WHERE id = 530"), 1],
  ['a missing row', bySql('DELETE FROM messages WHERE id = 530'), 1],
  ['a page of rows', overwriting((bytes) => pageOf(bytes.lastIndexOf('"message 540"'))), 40],
];

test.for(DAMAGE)('doctor finds %s, and its steps save the rest', async ([, damage, mostLost], { world }) => {
  await world.cli(['import', generatedRoom(world, 600)]);
  const [whole, rest] = ['whole', 'rest'].map((name) => `${world.root}/${name}.json`);
  const texts = (file) => JSON.parse(readFileSync(file, 'utf8')).messages.map(({ content }) => content);
  await world.cli(['export', whole]);
  expect(await storeCheck(world)).toMatchObject({ status: 'ok' });
  const file = `${world.store}/store.db`;
  damage(file);
  const bytes = readFileSync(file);
  expect(await world.cli(['tail'])).toContain('message 599');
  expect(await storeCheck(world)).toMatchObject({
    status: 'fail',
    detail: expect.stringContaining(`${world.store} is damaged`),
    fix: expect.stringMatching(/`export`.*Move all store.db\* files away.*backup/),
  });
  expect(readFileSync(file).equals(bytes)).toBe(true);
  expect((await world.run(['search', 'nowhere'])).stderr).not.toContain('Unexpected');

  expect(await world.run(['export', whole])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('not replaced'),
  });
  const { code, stderr } = await world.run(['export', rest]);
  const [lost, first, last] = /(\d+) message\(s\) between #(\d+) and #(\d+)/.exec(stderr).slice(1).map(Number);
  expect([code, last - first + 1]).toEqual([1, lost]);
  expect(lost).toBeLessThanOrEqual(mostLost);
  for (const name of readdirSync(world.store)) if (name.startsWith('store.db')) rmSync(`${world.store}/${name}`);
  await world.cli(['import', rest]);
  expect((await world.history()).map(({ content }) => content)).toEqual(texts(whole).toSpliced(first - 1, lost));
  expect(await storeCheck(world)).toMatchObject({ status: 'ok' });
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
