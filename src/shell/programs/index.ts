// Every program that we know. To add one, put it in the table of the file that fits.
import { gitProgram } from '../git/index.js';
import type { Program } from '../program.js';
import { BUILTINS } from './builtins.js';
import { EDITORS } from './editors.js';
import { FILE_TOOLS } from './files.js';
import { find } from './find.js';
import { OWN } from './own.js';
import { READERS } from './readers.js';
import { WRAPPERS } from './wrappers.js';

const PROGRAMS = new Map<string, Program>(
  Object.entries({ ...READERS, ...BUILTINS, ...WRAPPERS, ...FILE_TOOLS, ...EDITORS, ...OWN, find, git: gitProgram }),
);

export function programNamed(name: string): Program | undefined {
  // A script of the project may have any name, so only the system's folders are looked past. Node and ours lie anywhere.
  const bare = name.replace(/^(\/usr|\/usr\/local|\/opt\/homebrew)?\/bin\/|^[a-z]:[\\/].*[\\/](?=[\w.]+$)/i, '');
  const installed = /(?:^|[\\/])(agent-messaging|node|npx)(?:\.cmd)?$/.exec(name)?.[1];
  return PROGRAMS.get(installed ?? bare.toLowerCase().replace(/\.exe$/, ''));
}
