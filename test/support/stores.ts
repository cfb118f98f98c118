// For tests of the engines themselves, below the rules.
import { openStore } from '../../src/core/config/context.js';
import { startProxy } from './proxy.js';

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
