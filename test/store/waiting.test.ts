import { expect } from 'vitest';
import { steadyNow } from '../../src/base/clock.js';
import { StoreFailure } from '../../src/base/errors.js';
import { addRoom, holdLock, roomIds, storeOf, suspendedWriter } from '../support/stores.js';
import { test } from '../support/test.js';

/** Longer than any test may take, so only a deadline can end a wait. */
const PATIENT = { patienceMs: 600_000 };
const soon = () => steadyNow() + 100;
const unixTest = test.runIf(process.platform !== 'win32');

test("a write that waits for another process's lock does not hold up reads", async ({ world }) => {
  const release = await holdLock(world);
  const store = storeOf(world, PATIENT);
  const writes = ['a', 'b'].map((id) => store.write((tx) => addRoom(tx, id)));
  expect(await store.read(roomIds)).toEqual([]);
  release();
  await Promise.all(writes);
  expect(await store.read(roomIds)).toEqual(['a', 'b']);
});

test('at its deadline a write stops waiting for the lock, and is not made later', async ({ world }) => {
  const release = await holdLock(world);
  const store = storeOf(world, PATIENT);
  await expect(store.write((tx) => addRoom(tx, 'late'), [], soon())).rejects.toThrow(/is locked by/);
  release();
  expect(await store.write(roomIds)).toEqual([]);
});

test('at its deadline work leaves the queue', async ({ world }) => {
  const release = await holdLock(world);
  const store = storeOf(world, PATIENT);
  const patient = store.write((tx) => addRoom(tx, 'patient'));
  await expect(store.write((tx) => addRoom(tx, 'late'), [], soon())).rejects.toThrow(StoreFailure);
  release();
  await patient;
  expect(await store.write(roomIds)).toEqual(['patient']);
});

test('when one branch of a transaction fails, what the others go on to write is not kept', async ({ world }) => {
  const store = storeOf(world);
  let straggler = Promise.resolve();
  const writing = store.write((tx) => {
    straggler = writing.catch(() => addRoom(tx, 'stray'));
    return Promise.all([straggler, Promise.reject(new Error('refused'))]);
  });
  await expect(writing).rejects.toThrow('refused');
  await expect(straggler).rejects.toThrow('the transaction has ended');
  expect(await store.read(roomIds)).toEqual([]);
});

unixTest(
  'while a suspended process holds the lock, the store opens and reads, and a write names it',
  async ({ world }) => {
    const writer = await suspendedWriter(world);
    const store = storeOf(world, PATIENT);
    expect(await store.read(roomIds)).toEqual([]);
    await expect(store.write((tx) => addRoom(tx, 'a'), [], soon())).rejects.toThrow(
      new RegExp(`locked by process ${writer.pid}, which is suspended.*kill -CONT ${writer.pid}`),
    );
    writer.kill('SIGCONT');
    await store.write((tx) => addRoom(tx, 'b'));
    expect(await store.read(roomIds)).toEqual(['b']);
  },
);

unixTest('doctor names a suspended process that holds the lock', async ({ world }) => {
  const writer = await suspendedWriter(world);
  const checks = JSON.parse((await world.run(['doctor', '--json'])).stdout);
  expect(checks.find(({ name }) => name === 'store')).toMatchObject({
    status: 'fail',
    detail: expect.stringContaining(`process ${writer.pid}, which is suspended`),
    fix: expect.stringContaining(`kill -CONT ${writer.pid}`),
  });
});
