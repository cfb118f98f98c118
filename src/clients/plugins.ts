// What our plugins share. They run inside their clients, which may not load our SQLite driver, so they call the hook command.

import { execFile } from 'node:child_process';
import { type FSWatcher, watch } from 'node:fs';
import { attempt } from '../base/errors.js';
import { findBinary } from '../base/programs.js';
import type { HookResult, Payload } from './client.js';
import { objectOf } from './common.js';

const HOOK_TIMEOUT_MS = 3000;

/** A hook that fails has nothing to say. */
export function runHook([command = '', ...args]: string[], payload: Payload): Promise<HookResult> {
  const program = findBinary(command);
  if (!program) return Promise.resolve({});
  return new Promise((resolve) => {
    const child = execFile(program, args, { timeout: HOOK_TIMEOUT_MS }, (_error, stdout) =>
      resolve(objectOf(stdout) ?? {}),
    );
    child.stdin?.on('error', () => {}).end(JSON.stringify(payload));
  });
}

/** What the hook after a call needs of it. An edit's whole input can be megabytes. */
export function endOfCall({ path, filePath, command, workdir }: Payload = {}, hasFailed: boolean): Payload {
  return { tool_input: { path, filePath, command, workdir }, has_failed: hasFailed };
}

/** Gives a function that starts each report once the one before has ended. */
export function createQueue(): <T>(report: () => Promise<T>) => Promise<T> {
  let last: Promise<unknown> = Promise.resolve();
  return (report) => {
    const next = last.then(report, report);
    last = next;
    return next;
  };
}

/** Undefined if the file cannot be watched. The watcher does not keep the client running. */
export function watchBell(file: string, onRing: () => void): FSWatcher | undefined {
  return attempt(() => watch(file, { persistent: false }, onRing).on('error', () => {}));
}
