// A bell is a file that writers touch and waiters watch. It is only a hint, so a failure to ring or watch is ignored.

import { closeSync, existsSync, mkdirSync, openSync, readdirSync, rmSync, statSync, watch, writeSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Topic } from './store.js';

function bellFile(folder: string, topic: Topic): string {
  return join(folder, 'bells', String(topic));
}

export function ring(folder: string, topic: Topic): void {
  const file = bellFile(folder, topic);
  if (!existsSync(file)) return;
  try {
    const handle = openSync(file, 'r+');
    try {
      writeSync(handle, '.', 0);
    } finally {
      closeSync(handle);
    }
  } catch {}
}

/** Makes sure that a bell's file exists, and returns its path. */
export function createBell(folder: string, topic: Topic): string {
  const file = bellFile(folder, topic);
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  closeSync(openSync(file, 'a', 0o600));
  return file;
}

export function listen(folder: string, topic: Topic, onRing: () => void): () => void {
  try {
    const watcher = watch(createBell(folder, topic), { persistent: false }, onRing).on('error', () => watcher.close());
    return () => watcher.close();
  } catch {
    return () => {};
  }
}

/** Deletes the files of bells that have not rung since a time, unless `isInUse` keeps them. A watcher makes its file again. */
export function deleteBellsBefore(folder: string, time: number, isInUse: (bell: string) => boolean): void {
  try {
    for (const bell of readdirSync(join(folder, 'bells'))) {
      const file = bellFile(folder, bell);
      if (!isInUse(bell) && statSync(file).mtimeMs < time) rmSync(file, { force: true });
    }
  } catch {}
}
