// A hook must not fail in front of its client, so what went wrong is kept here for `doctor`.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { peek } from '../base/files.js';
import { excerpt } from '../base/text.js';

const KEPT_LINES = 20;

const logFile = (home: string): string => join(home, 'hook-failures.log');

/** Oldest first, each as `<ISO time> <client>: <what went wrong>`. */
export function recentHookFailures(home: string): string[] {
  return (peek(logFile(home)) ?? '').split('\n').filter(Boolean);
}

export function logHookFailure(home: string, client: string, problem: string): void {
  const line = excerpt(`${new Date().toISOString()} ${client}: ${problem}`, 600);
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    writeFileSync(logFile(home), `${[...recentHookFailures(home), line].slice(-KEPT_LINES).join('\n')}\n`, {
      mode: 0o600,
    });
  } catch {
    // Then the home itself is at fault, which doctor finds without a log.
  }
}
