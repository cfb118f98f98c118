import { darwin } from './darwin.js';
import { linux } from './linux.js';
import type { System } from './system.js';
import { windows } from './windows.js';

/** Any other system is taken to have a `ps` like that of macOS. */
export const system: System = process.platform === 'linux' ? linux : process.platform === 'win32' ? windows : darwin;
