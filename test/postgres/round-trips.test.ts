import { expect, vi } from 'vitest';
import { pinStore } from '../../src/core/config/context.js';
import { psql } from '../support/postgres.js';
import { addRoom, distantStore, roomIds, storeOf } from '../support/stores.js';
import { test } from '../support/test.js';

const sql = (world, text) => psql(world.env.AGENT_MESSAGING_URL, text);

test('a read with one batch of queries costs one round trip', async ({ world }) => {
  const { store, proxy } = await distantStore(world, 20);
  const rows = await store.read((tx) => Promise.all([1, 2, 3].map((n) => tx.get('SELECT $1::int AS n', n))));
  expect(rows).toEqual([{ n: 1 }, { n: 2 }, { n: 3 }]);
  expect(proxy.roundTrips).toBe(1);
});

test('a write with one batch of queries costs two, and its statements run in order', async ({ world }) => {
  const { store, proxy } = await distantStore(world, 20);
  const seen = await store.write(async (tx) => {
    await addRoom(tx, 'a');
    const ids = await roomIds(tx);
    await addRoom(tx, 'b');
    await addRoom(tx, 'c');
    tx.changed('bell');
    return ids;
  });
  expect(proxy.roundTrips).toBe(2);
  expect(seen).toEqual(['a']);
  expect(await store.read(roomIds)).toEqual(['a', 'b', 'c']);
});

test('a new connection costs only its handshake', async ({ world }) => {
  const { proxy } = await distantStore(world, 20);
  await storeOf(world, { url: `${proxy.url}?sslmode=disable` }).read(roomIds);
  // The greeting and the two steps of SCRAM, then the read.
  expect(proxy.roundTrips).toBe(4);
});

test.for(['at the next query', 'at the commit'])(
  'a failed write comes out %s, with its cause',
  async (when, { world }) => {
    const store = storeOf(world);
    const writing = store.write(async (tx) => {
      await addRoom(tx, 'a');
      await addRoom(tx, 'a');
      await addRoom(tx, 'b');
      if (when === 'at the next query') await roomIds(tx);
    });
    await expect(writing).rejects.toThrow(/duplicate key/);
    expect(await store.read(roomIds)).toEqual([]);
  },
);

test('a schema that is dropped under a connection is made again, and keys from before are refused', async ({
  world,
}) => {
  const store = storeOf(world);
  await store.write((tx) => addRoom(tx, 'old'));
  const pinned = pinStore(store);
  sql(world, 'SET client_min_messages = error; DROP SCHEMA agent_messaging CASCADE');
  await expect(pinned.write((tx) => addRoom(tx, 'stale'))).rejects.toThrow(/deleted or replaced/);
  await expect(pinned.read(roomIds)).rejects.toThrow(/deleted or replaced/);
  await store.write((tx) => addRoom(tx, 'new'));
  expect(await store.read(roomIds)).toEqual(['new']);
});

test('a newer breaking schema is not written to, even by a write that reads nothing', async ({ world }) => {
  const store = storeOf(world);
  await store.read(roomIds);
  sql(world, 'INSERT INTO agent_messaging.migrations VALUES (99, 1)');
  await expect(store.write((tx) => addRoom(tx, 'a'))).rejects.toThrow(/newer agent-messaging/);
  expect(sql(world, 'SELECT count(*) FROM agent_messaging.rooms')).toBe('0');
});

test("a machine whose clock is wrong writes the database's time from its first statement", async ({ world }) => {
  await storeOf(world).read(roomIds);
  const store = storeOf(world);
  const clock = vi.spyOn(Date, 'now').mockReturnValue(0);
  await store.write((tx) => addRoom(tx, 'a')).finally(() => clock.mockRestore());
  expect(sql(world, 'SELECT to_timestamp(created_at / 1000)::date > current_date - 2 FROM agent_messaging.rooms')).toBe(
    't',
  );
});
