// For tests of the engines themselves, below the rules.
import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { isSuspended } from '../../src/base/processes.js';
import { openStore } from '../../src/core/config/context.js';
import { startProxy } from './proxy.js';
import { until } from './world.js';

/** A store as another process of this world would open it. */
export function storeOf(world, { url = world.env.AGENT_MESSAGING_URL, ...options } = {}) {
  const store = openStore({ url, home: world.store, machine: 'here' }, options);
  world.onEnd(() => store.close());
  return store;
}

/** A store that is connected through a proxy, whose count starts now. */
export async function distantStore(world, delayMs, options = {}) {
  const proxy = await startProxy(world.env.AGENT_MESSAGING_URL);
  world.onEnd(() => proxy.close());
  const store = storeOf(world, { url: proxy.url, ...options });
  await store.tryWriting();
  Object.assign(proxy, { delayMs, roundTrips: 0 });
  return { store, proxy };
}

export function addRoom(tx, id) {
  return tx.run('INSERT INTO rooms (id, path, machine, created_at, active_at) VALUES ($1, $1, $1, $2, $2)', id, tx.now);
}

export async function roomIds(tx) {
  return (await tx.all('SELECT id FROM rooms ORDER BY id')).map(({ id }) => id);
}

/** Holds the write lock from another connection, until the function that it returns is called. */
export async function holdLock(world) {
  let release = () => {};
  const released = new Promise((resolve) => {
    release = resolve;
  });
  world.onEnd(release);
  const store = storeOf(world);
  await new Promise((held, failed) => {
    store
      .write((tx) =>
        tx
          .get('SELECT 1')
          .then(held)
          .then(() => released),
      )
      .catch(failed);
  });
  return release;
}

/** A process that is suspended while it holds the write lock. */
export async function suspendedWriter(world) {
  const script = fileURLToPath(new URL('lock-holder.ts', import.meta.url));
  const args = ['--import', 'tsx', script, world.store, ...[world.env.AGENT_MESSAGING_URL ?? []].flat()];
  const child = spawn(process.execPath, args, { stdio: 'ignore' });
  world.onEnd(() => child.kill('SIGKILL'));
  await until(() => isSuspended(child.pid), 'the writer to be suspended');
  return child;
}

/** Every row of every table, as text. */
export function dumpStore({ store, world }) {
  const tables = world.env.AGENT_MESSAGING_URL
    ? 'SELECT table_name AS name FROM information_schema.tables WHERE table_schema = current_schema()'
    : "SELECT name FROM sqlite_master WHERE type = 'table'";
  return store.read(async (tx) => {
    const names = await tx.all(tables);
    return JSON.stringify(await Promise.all(names.map(({ name }) => tx.all(`SELECT * FROM ${name}`))));
  });
}
