import { useMachineName } from '../../base/processes.js';
import { createBell } from '../../store/bells.js';
import { openStore } from '../../store/open.js';
import { pinStore, type Store, type StoreOptions } from '../../store/store.js';
import { readSettings, type Settings } from './settings.js';

/** All that the rules need from outside. The clock is the store's. */
export interface Context {
  store: Store;
  settings: Settings;
}

/** `project` is the directory whose store to use, if not the working directory. */
export function openContext(warn: (warning: string) => void, options?: StoreOptions, project?: string): Context {
  const settings = readSettings(process.env, process.cwd(), warn, project);
  useMachineName(settings.machine);
  return { settings, store: openStore(settings, options) };
}

export function accountOf({ login, machine }: Settings): string {
  return `${login}@${machine}`;
}

/** The file that changes when a bell rings, for a client to watch. */
export function installBell({ home }: Settings, bell: string): string {
  return createBell(home, bell);
}

export { openStore, pinStore };

export const TOKEN_ACCOUNT = 'token:';

export function isTokenAccount(account: string): boolean {
  return account.startsWith(TOKEN_ACCOUNT);
}
