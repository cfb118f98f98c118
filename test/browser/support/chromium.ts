import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, chromium } from 'playwright-core';
import type { World } from '../../support/world.js';

/** The headless shell is the same engine without the browser's own windows, which are most of the cost of a tab. */
const NAMES = ['chromium-headless-shell', 'chromium', 'chromium-browser'];
const QUIET = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--no-first-run',
];

function findChromium(): string {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const path =
    process.env.CHROMIUM || NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (!path) throw new Error('Chromium is not on the PATH. Install it, or set CHROMIUM to its executable.');
  return path;
}

/** Runs Chromium in the world's home. Close it before the world ends. */
export function launchChromium(world: World): Promise<Browser> {
  return chromium.launch({
    executablePath: findChromium(),
    args: QUIET,
    env: world.env,
    // Chromium's sandbox refuses to run as root.
    chromiumSandbox: process.getuid?.() !== 0,
  });
}
