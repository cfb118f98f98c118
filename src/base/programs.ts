// Where a program is. Given a bare name, Windows looks in the current directory first, and so does a PATH with an empty
// or relative entry. That directory is a project, which may hold anything, so whatever we start is named by its path.
// The package `which` follows those rules, and so is of no use here.

import { accessSync, constants, statSync } from 'node:fs';
import { basename, delimiter, isAbsolute, join } from 'node:path';
import { system } from './system/index.js';

/** Where Unix looks when there is no PATH. */
const USUAL_PATH = '/usr/bin:/bin';

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

function find(command: string, names: string[]): string | undefined {
  if (basename(command) !== command) return command;
  return (process.env.PATH ?? USUAL_PATH)
    .split(delimiter)
    .map((folder) => folder.replace(/^"(.*)"$/, '$1'))
    .filter((folder) => isAbsolute(folder))
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .find(isExecutable);
}

/** A command that is a path already stays as it is. The result may be a batch file: start it with `system.invocation`. */
export function findOnPath(command: string): string | undefined {
  return find(command, system.programNames(command));
}

/** The same, for a program that must start without a shell. */
export function findBinary(command: string): string | undefined {
  return find(command, system.programNames(command).slice(0, 1));
}
