import type { Reading } from './effects.js';

export function readCommand(_command: string, _cwd: string): Reading {
  return { forced: false, onlyReads: false, predict: undefined };
}
