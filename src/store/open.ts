import { PostgresStore } from './postgres/store.js';
import { SqliteStore } from './sqlite/store.js';
import type { Store, StoreAddress, StoreOptions } from './store.js';

export { selfContained } from './postgres/environment.js';

export function openStore(address: StoreAddress, options?: StoreOptions): Store {
  const { url, home } = address;
  return url === undefined ? new SqliteStore(home, options) : new PostgresStore(url, address, options);
}
