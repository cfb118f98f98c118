import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { node22 } from '../../support/conda.js';

const FOLDER = fileURLToPath(new URL('../pinned', import.meta.url));

/** A path inside the pinned clients' `node_modules`. */
export const pinned = (...path) => join(FOLDER, 'node_modules', ...path);

function manifest(folder) {
  const file = join(folder, 'package.json');
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {};
}

/** Installs the clients, unless the pinned versions are there. */
export function setup() {
  node22();
  const wanted = Object.entries(manifest(FOLDER).dependencies);
  if (wanted.every(([name, version]) => manifest(pinned(name)).version === version)) return;
  // Not `npm ci`, which refuses the lockfile because it lacks some of OpenCode's builds for other platforms.
  execFileSync('npm', ['install', '--no-save', '--ignore-scripts'], { cwd: FOLDER, stdio: 'inherit' });
}
