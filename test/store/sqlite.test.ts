import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect } from 'vitest';
import { Simulation } from '../support/simulation.js';
import { range, test } from '../support/test.js';

function database(world) {
  const db = new DatabaseSync(`${world.store}/store.db`, { timeout: 5000 });
  world.onEnd(() => db.close());
  return db;
}

test('older history is stored as gzip', async ({ world, sim }) => {
  const hans = await sim.agent();
  for (const number of range(300)) await hans.send(`m${number}`);
  expect(database(world).prepare('SELECT hex(substr(data, 1, 2)) AS magic FROM blocks').all()).toEqual([
    { magic: '1F8B' },
  ]);
});

test('a held write lock gives a refusal, then a late success', async ({ world }) => {
  const hans = await new Simulation(world, { patienceMs: 50 }).agent();
  const patient = await world.agent();
  const db = database(world);
  db.exec('BEGIN IMMEDIATE');
  const late = patient.send('late');
  expect(await hans.raw('send_message', { message: 'refused' })).toMatchObject({
    isError: true,
    text: expect.stringMatching(/locked.*Try again/),
  });
  await patient.client.listTools();
  db.exec('COMMIT');
  await late;
  expect((await world.history()).filter(({ type }) => type === 'text')).toMatchObject([{ content: 'late' }]);
});

test('a store that cannot be written is named with the remedy, and no other appears', async ({ world }) => {
  writeFileSync(`${world.root}/file`, '');
  const hans = await world.server({ env: { AGENT_MESSAGING_HOME: `${world.root}/file/store` } });
  const text = await hans.refused('send_message', { message: 'hello' });
  expect(text).toContain(`${world.root}/file/store cannot be written`);
  expect(text).toContain('AGENT_MESSAGING_HOME');
  expect([...readdirSync(world.home), ...readdirSync(world.project)]).toEqual([]);
  rmSync(`${world.root}/file`);
  expect(await hans.send('now it works')).toBe(2);
});

test.for([
  ['query_only = ON', 'query_only = OFF', /cannot be written.*sandbox/],
  ['max_page_count = 1', 'max_page_count = 1000000', /full disk.*Free some space/],
])(
  'when SQLite refuses under %s, the remedy is named and nothing is half stored',
  async ([fault, cure, remedy], { sim }) => {
    const hans = await sim.agent();
    await sim.store.read((tx) => tx.all(`PRAGMA ${fault}`));
    expect((await hans.raw('send_message', { message: 'x'.repeat(30_000) })).text).toMatch(remedy);
    await sim.store.read((tx) => tx.all(`PRAGMA ${cure}`));
    expect(await hans.send('again')).toBe(2);
  },
);

test('a damaged store is named and left as it is', async ({ world }) => {
  const junk = 'not a database '.repeat(1000);
  writeFileSync(`${world.folder('home', '.agent-messaging')}/store.db`, junk);
  expect(await world.run(['send', 'hello'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`${world.store} is damaged`),
  });
  expect(readFileSync(`${world.store}/store.db`, 'utf8')).toBe(junk);
});

test('a running server carries on over a newer schema, unless that is breaking', async ({ world }) => {
  const hans = await world.agent();
  const db = database(world);
  db.exec('INSERT INTO migrations VALUES (98, 0)');
  await hans.send('fine');
  db.exec('INSERT INTO migrations VALUES (99, 1)');
  expect(await hans.refused('send_message', { message: 'no' })).toMatch(/newer agent-messaging.*Upgrade/);
  expect((await world.run(['tail'])).code).toBe(1);
});

test('a server whose store was deleted writes to the new one', async ({ world }) => {
  const hans = await world.agent();
  rmSync(world.store, { recursive: true });
  await world.cli(['send', 'first']);
  await hans.send('second');
  expect((await world.history()).map(({ content }) => content)).toEqual([
    'first',
    'Hans has joined the chat',
    'second',
  ]);
});

test('the last process to leave empties the write-ahead log', async ({ world }) => {
  const hans = await world.agent();
  await hans.send('hello');
  await hans.close();
  expect(statSync(`${world.store}/store.db-wal`, { throwIfNoEntry: false })?.size ?? 0).toBe(0);
});

test('a query that failed works the next time', async ({ sim }) => {
  const query = (value) => sim.store.read((tx) => tx.get('SELECT json($1) AS value', value));
  await expect(query('{')).rejects.toThrow();
  expect((await query('1')).value).toBe('1');
});
