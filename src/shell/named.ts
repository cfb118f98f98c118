// The files that a command names, from its text. Only a glob makes this look at the disk, and nothing starts git.
import { resolve } from 'node:path';
import { attempt } from '../base/errors.js';
import { absolutePath, LONGEST_PATH } from '../base/paths.js';
import { Budget } from './budget.js';
import { Disk } from './disk.js';
import { expandGlob } from './globs.js';
import { isKnown } from './unknown.js';

const MOST_NAMED = 1000;

/** A word of a command, and the `cd`s that came before it. */
export interface Name {
  text: string;
  isGlob: boolean;
  moves: string[];
}

/** The texts in quotes, among which are the names of an inline script's files. */
export const quotedIn = (script: string): string[] =>
  [...script.matchAll(/(["'`])([^"'`\n]{1,300})\1/g)].map(([, , text = '']) => text);

/** Absolute. Most are no files. */
export function namedPaths(names: Name[], cwd: string): string[] {
  const disk = new Disk(new Budget());
  const isPath = (text: string): boolean => isKnown(text) && text.length <= LONGEST_PATH && !/^-|^$|\n/.test(text);
  const paths = names
    .filter(({ text, moves }) => isPath(text) && moves.every(isPath))
    .slice(0, MOST_NAMED)
    .flatMap(
      ({ text, isGlob, moves }) =>
        attempt(() => {
          const folder = moves.reduce((from, to) => resolve(absolutePath(to, from)), cwd);
          const found = isGlob && !text.includes('**') ? expandGlob(text, folder, disk) : [text];
          return found.map((one) => absolutePath(one, folder));
        }) ?? [],
    );
  return [...new Set(paths)].slice(0, MOST_NAMED);
}
