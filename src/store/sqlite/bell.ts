// A room's bell is a file that writers touch and waiters watch. It is only a hint, so every failure here is ignored.
import { closeSync, existsSync, mkdirSync, openSync, watch, writeSync } from 'node:fs';
import { dirname, join } from 'node:path';

function bellFile(folder: string, room: number): string {
  return join(folder, 'bells', String(room));
}

export function ring(folder: string, room: number): void {
  const file = bellFile(folder, room);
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

export function listen(folder: string, room: number, onRing: () => void): () => void {
  const file = bellFile(folder, room);
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    closeSync(openSync(file, 'a', 0o600));
    const watcher = watch(file, { persistent: false }, onRing).on('error', () => watcher.close());
    return () => watcher.close();
  } catch {
    return () => {};
  }
}
