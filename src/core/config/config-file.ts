import { chmodSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { readJsonObject } from '../../base/files.js';
import { replaceFile } from '../../base/replace-file.js';

export function configFile(home: string): string {
  return join(home, 'config.json');
}

export function readConfig(home: string): Record<string, unknown> | undefined {
  return readJsonObject(configFile(home), 'Mend the file or delete it.');
}

/** Other keys stay. The file may hold a password, so it becomes the owner's alone. */
export function changeConfig(home: string, changes: Record<string, unknown>): void {
  const file = configFile(home);
  const config = readConfig(home);
  mkdirSync(home, { recursive: true, mode: 0o700 });
  if (config) chmodSync(file, 0o600);
  replaceFile(file, `${JSON.stringify({ ...config, ...changes }, null, 2)}\n`, { flush: true });
}
