// The settings that follow config.json while a process runs, so that long-running servers and new hooks agree.

import { distance } from 'fastest-levenshtein';
import { errorText, Refusal } from '../../base/errors.js';
import { quote, visible } from '../../base/text.js';
import { DEFAULT_WAKE_LIMIT } from '../limits.js';
import { ROOM_MODES, type RoomMode } from '../rooms/places.js';
import { toChoice, toInteger } from '../values.js';
import { configFile, readConfig } from './config-file.js';

const GUARD_MODES = ['deny', 'warn', 'off'] as const;

type Config = Record<string, unknown> | undefined;

export interface LiveValues {
  rooms: RoomMode;
  guard: (typeof GUARD_MODES)[number];
  saveCopies: boolean;
  sharePrompts: boolean | undefined;
  retention: number | undefined;
  wakeLimit: number | undefined;
  /** For the person: what is not being stored because config.json cannot be understood, and how to mend that. */
  problem: string | undefined;
}

/** A key of the file that is surely meant to be this one, and is not. */
function misspelling(config: Config, key: string): string | undefined {
  const isNear = (other: string): boolean => distance(other.toLowerCase(), key.toLowerCase()) <= 2;
  return Object.keys(config ?? {}).find((other) => other !== key && other.length < 2 * key.length && isNear(other));
}

/** A variable beats the file. A value that is not valid counts as unset, unless it may be meant to forbid storing. */
function valuesOf(config: Config, file: string, env: NodeJS.ProcessEnv, warn: (warning: string) => void): LiveValues {
  const problems: string[] = [];

  function valueAt(key: string): unknown {
    const typed = misspelling(config, key);
    if (typed) warn(`${quote(typed)} in ${visible(file)} is no setting, and is ignored. Did you mean "${key}"?`);
    return config?.[key];
  }

  function orWarn<T>(value: unknown, read: () => T): T | undefined {
    try {
      return (value ?? '') === '' ? undefined : read();
    } catch (error) {
      warn(`${errorText(error)} It is ignored.`);
      return undefined;
    }
  }

  function integer(variable: string, key: string, min: number, max: number): number | undefined {
    const read = (source: string, value: unknown): number | undefined =>
      orWarn(value, () => toInteger(source, value, min, max));
    return read(variable, env[variable]) ?? read(`"${key}" in ${file}`, valueAt(key));
  }

  function choice<T extends string>(key: string, choices: readonly T[]): T | undefined {
    return orWarn(valueAt(key), () => toChoice(`"${key}" in ${file}`, config?.[key], choices));
  }

  function permission(key: string, withheld: string): boolean | undefined {
    const typed = misspelling(config, key);
    if (typed) {
      problems.push(`${quote(typed)} in ${visible(file)} must be spelled "${key}". Until it is, ${withheld}.`);
      return false;
    }
    const given = config?.[key] ?? '';
    const value = typeof given === 'string' ? given.trim().toLowerCase() : JSON.stringify(given);
    if (value === '') return undefined;
    if (value !== 'true' && value !== 'false')
      problems.push(`"${key}" in ${visible(file)} must be true or false. Until it is, ${withheld}.`);
    return value === 'true';
  }

  return {
    rooms: choice('rooms', ROOM_MODES) ?? 'directory',
    guard: choice('guard', GUARD_MODES) ?? 'deny',
    sharePrompts: permission('sharePrompts', 'no prompt is kept'),
    saveCopies: permission('saveCopies', 'no copy of a file is saved') ?? true,
    retention: integer('MCP_MESSAGE_RETENTION_LIMIT', 'retention', 100, 50_000),
    wakeLimit: integer('AGENT_MESSAGING_WAKE_LIMIT', 'wakeLimit', 0, 1_000_000),
    problem: problems.join(' ') || undefined,
  };
}

/** `first` is the file as it was at the start. Each warning is given once. */
export function liveSettings(
  home: string,
  env: NodeJS.ProcessEnv,
  warn: (warning: string) => void,
): { first: Config; now(): LiveValues } {
  const warned = new Set<string>();
  let lastReadable: Config;
  let hadWakeLimit = false;

  function warnOnce(warning: string): void {
    if (warned.has(warning)) return;
    warned.add(warning);
    warn(warning);
  }

  /** Gives what is wrong, if the file cannot be read. */
  function reread(): string | undefined {
    try {
      lastReadable = readConfig(home);
      return undefined;
    } catch (error) {
      const cause = error instanceof Refusal ? error.problem : errorText(error);
      return `${cause} Until you mend or delete it, no prompt is kept and no copy of a file is saved.`;
    }
  }

  function now(): LiveValues {
    const problem = reread();
    const values = valuesOf(lastReadable, configFile(home), env, warnOnce);
    // A file that cannot be read may well say no to both.
    if (problem) Object.assign(values, { sharePrompts: false, saveCopies: false, problem });
    if (values.problem) warnOnce(values.problem);
    // An agent keeps its limit until it is given another, so one that was taken out of the file must be replaced.
    if (hadWakeLimit) values.wakeLimit ??= DEFAULT_WAKE_LIMIT;
    hadWakeLimit = values.wakeLimit !== undefined;
    return values;
  }

  now();
  return { first: lastReadable, now };
}
