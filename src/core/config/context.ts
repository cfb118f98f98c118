import { PostgresStore } from '../../store/postgres/store.js';
import { hang, ring } from '../../store/sqlite/bell.js';
import { SqliteStore } from '../../store/sqlite/store.js';
import type { Store, StoreOptions } from '../../store/store.js';
import { readSettings, type Settings } from './settings.js';

/** All that the rules need from outside. The clock is the store's. */
export interface Context {
  store: Store;
  settings: Settings;
}

export function openStore({ url, home, machine }: Settings, options?: StoreOptions): Store {
  return url === undefined ? new SqliteStore(home, options) : new PostgresStore(url, machine, options);
}

/** `project` is the directory whose store to use, if not the working directory. */
export function openContext(warn: (warning: string) => void, options?: StoreOptions, project?: string): Context {
  const settings = readSettings(process.env, process.cwd(), warn, project);
  return { settings, store: openStore(settings, options) };
}

/** A client can watch only a file, so a store that rings no files needs a process here to pass the ring on. */
export function relayBell({ store, settings }: Context, bell: string): void {
  if (settings.url !== undefined) store.watch(bell, () => ring(settings.home, bell));
}

export function accountOf({ login, machine }: Settings): string {
  return `${login}@${machine}`;
}

/** The file that changes when a bell rings, for a client to watch. */
export function installBell({ home }: Settings, bell: string): string {
  return hang(home, bell);
}

export function checkoutId(account: string, root: string): string {
  return `${account}:${root}`;
}
