// Windows tells of a process's parent and start only through WMI. `wmic` may be absent, and PowerShell can take longer to
// start than a hook has. So nothing here asks: each of our processes holds a file, which shows that it still runs.

import { closeSync, constants, openSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { attempt, BadInput } from '../errors.js';
import { isMissing } from '../files.js';
import { quote } from '../text.js';
import type { Invocation, System } from './system.js';

/** libuv's flags, for which Node has no names. Windows deletes such a file when its process ends, however it ends. */
const [UV_FS_O_TEMPORARY, UV_FS_O_EXLOCK] = [0x40, 0x1000_0000];

/** The whole path stands for the start, because other processes may have another temporary folder. */
function holdFile(): string {
  const file = join(tmpdir(), `agent-messaging-${process.pid}-${Date.now()}`);
  const flags = constants.O_CREAT | constants.O_RDWR | UV_FS_O_TEMPORARY | UV_FS_O_EXLOCK;
  return attempt(() => openSync(file, flags)) === undefined ? '' : file;
}

/** A file that can be opened was left by a power cut. One that we may not look at counts as held. */
function isHeld(file: string): boolean {
  try {
    closeSync(openSync(file, 'r'));
    return false;
  } catch (error) {
    return !isMissing(error);
  }
}

/** Between quotes cmd.exe takes all as text but these, and a batch file reads its arguments a second time. */
const NOT_TEXT = /["%\r\n]/;

/** Refuses a `%`, which cross-spawn passes on with a trick that Wine's cmd.exe expands all the same. */
function invocation(program: string, args: string[]): Invocation {
  if (!/\.(cmd|bat)$/i.test(program)) return { command: program, args };
  const words = [program, ...args].map((word) => {
    if (NOT_TEXT.test(word))
      throw new BadInput(`cmd.exe would not take ${quote(word)} as text.`, "Name the program's .exe file instead.");
    return `"${word.replace(/\\+$/, '$&$&')}"`;
  });
  return {
    command: process.env.ComSpec || join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'cmd.exe'),
    args: ['/d', '/v:off', '/s', '/c', `"${words.join(' ')}"`],
    windowsVerbatimArguments: true,
  };
}

export const windows: System = {
  showsProcesses: false,
  inspect: () => undefined,
  ownStart: holdFile,
  isStill: (_pid, start) => !start || isHeld(start),
  pidSpace: (machine) => machine,
  machineId: () => undefined,
  programNames: (command) => (/\.(exe|cmd|bat)$/i.test(command) ? [command] : [`${command}.exe`, `${command}.cmd`]),
  invocation,
};
