import { existsSync } from 'node:fs';
import { homedir, userInfo } from 'node:os';
import { join, resolve } from 'node:path';
import { errorText } from '../../base/errors.js';
import { peek } from '../../base/files.js';
import { absolutePath } from '../../base/paths.js';
import type { Place, RoomMode } from '../rooms/places.js';
import { locate, ROOM_MODES } from '../rooms/places.js';
import { toChoice, toInteger } from '../values.js';
import { configFile, readConfig } from './config-file.js';
import { machineName } from './machine.js';
import { urlOfProject } from './project-store.js';

const GUARD_MODES = ['deny', 'warn', 'off'] as const;

export interface Settings {
  home: string;
  cwd: string;
  login: string;
  machine: string;
  /** The address of the project's PostgreSQL store, not yet checked. Never show it. */
  url: string | undefined;
  /** The address that a process started in another directory would have. */
  urlOf(directory: string): string | undefined;
  /** The name that was asked for, not yet checked. */
  name: string | undefined;
  /** Read anew each time, so that running servers and new hooks agree on their room. */
  rooms(): RoomMode;
  guard: (typeof GUARD_MODES)[number];
  saveCopies: boolean;
  /** Whether prompts, last words and blocked commands are kept and shown. */
  sharePrompts: boolean;
  retention: number | undefined;
  wakeLimit: number | undefined;
}

function loginName(env: NodeJS.ProcessEnv): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under a uid that has no name.
    return env.USER ?? env.USERNAME ?? 'unknown';
  }
}

/** A variable beats config.json. A value that is not valid counts as unset, with a warning. */
export function readSettings(
  env: NodeJS.ProcessEnv,
  cwd: string,
  warn: (warning: string) => void,
  project = cwd,
): Settings {
  const home = resolve(absolutePath(env.AGENT_MESSAGING_HOME || join(homedir(), '.agent-messaging'), cwd));
  const file = configFile(home);
  if (
    env.AGENT_MESSAGING_HOME &&
    absolutePath(env.AGENT_MESSAGING_HOME, '/a') !== absolutePath(env.AGENT_MESSAGING_HOME, '/b')
  ) {
    warn(
      `AGENT_MESSAGING_HOME is a relative path, so each directory gets its own store (here: ${home}). Make it absolute.`,
    );
  }

  function orWarn<T>(read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      warn(`${errorText(error)} It is ignored.`);
      return undefined;
    }
  }

  const config = orWarn(() => readConfig(home));
  // A broken file that may name a database must not quietly put the project on the local store.
  const unreadable = !config && peek(file)?.includes('postgres') ? '' : undefined;
  const configured = (directory: string): string | undefined => (config ? urlOfProject(config, directory) : unreadable);
  const urlOf = (directory: string): string | undefined => env.AGENT_MESSAGING_URL?.trim() || configured(directory);

  const url = urlOf(project);

  function integer(variable: string, key: string, min: number, max?: number): number | undefined {
    const read = (source: string, value: unknown): number | undefined =>
      (value ?? '') === '' ? undefined : orWarn(() => toInteger(source, value, min, max));
    return read(variable, env[variable]) ?? read(`"${key}" in ${file}`, config?.[key]);
  }

  function choice<T extends string>(key: string, choices: readonly T[]): T | undefined {
    const value = config?.[key] ?? '';
    return value === ''
      ? undefined
      : orWarn(() => toChoice(`"${key}" in ${file}`, typeof value === 'boolean' ? String(value) : value, choices));
  }
  const flag = (key: string, usual: boolean): boolean => (choice(key, ['true', 'false']) ?? String(usual)) === 'true';

  const roomsIn = (values: Record<string, unknown> | undefined): RoomMode =>
    toChoice(`"rooms" in ${file}`, values?.rooms || 'directory', ROOM_MODES);
  let rooms = choice('rooms', ROOM_MODES) ?? 'directory';

  return {
    rooms() {
      try {
        rooms = existsSync(file) ? roomsIn(readConfig(home)) : 'directory';
      } catch {
        // The file is broken or half written. The last good value holds.
      }
      return rooms;
    },
    home,
    cwd,
    login: loginName(env),
    machine: machineName(home),
    url,
    urlOf,
    name: env.AGENT_MESSAGING_NAME?.trim().normalize() || undefined,
    guard: choice('guard', GUARD_MODES) ?? 'deny',
    // A database is shared with other people. A setting that cannot be read may well be meant to say no.
    sharePrompts: flag('sharePrompts', url === undefined && !peek(file)?.includes('sharePrompts')),
    saveCopies: flag('saveCopies', true),
    retention: integer('MCP_MESSAGE_RETENTION_LIMIT', 'retention', 100, 50_000),
    wakeLimit: integer('AGENT_MESSAGING_WAKE_LIMIT', 'wakeLimit', 0, 1_000_000),
  };
}

/** The place of a path, under these settings. */
export function placeAt({ cwd, rooms }: Settings, spelling: string, from = cwd, argument?: string): Place {
  return locate(spelling, from, { rooms: rooms(), argument });
}
