import { hang } from '../store/sqlite/bell.js';
import { type SqliteOptions, SqliteStore } from '../store/sqlite/store.js';
import type { Store } from '../store/store.js';
import { readSettings, type Settings } from './settings.js';

/** All that the rules need from outside. The clock is the store's. */
export interface Context {
  store: Store;
  settings: Settings;
}

export function openContext(warn: (warning: string) => void, options?: SqliteOptions): Context {
  const settings = readSettings(process.env, process.cwd(), warn);
  return { settings, store: new SqliteStore(settings.home, options) };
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
