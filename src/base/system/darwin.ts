import { spawnSync } from 'node:child_process';
import { posix } from 'node:path';
import { steadyNow } from '../clock.js';
import { type ProcessInfo, type System, unixSystem } from './system.js';

/** One flag for each column, because some versions of `ps` take all that follows `=` for the column's heading. */
const COLUMNS = ['ppid', 'state', 'lstart', 'comm'].flatMap((column) => ['-o', `${column}=`]);

/** `lstart` is strftime's `%c`, which has 24 characters in the C locale. */
export function readPsLine(line: string): ProcessInfo | undefined {
  const [, parent, state = '', start, command = ''] = /^\s*(\d+)\s+(\S+)\s+(.{24})\s+(.*)/.exec(line) ?? [];
  if (!start) return undefined;
  return {
    parent: Number(parent),
    start,
    // It is a path, or a title that the process has given itself, such as `npm exec @scope/name`.
    command: /^[^\s/]*\//.test(command) ? posix.basename(command) : command,
    ended: state.startsWith('Z'),
    suspended: state.startsWith('T'),
  };
}

const CACHE_MS = 30_000;
const answers = new Map<number, { at: number; info: ProcessInfo | undefined }>();

/** Starting `ps` is slow, so its answer is kept for a while. `processExists` still sees a death at once. */
function askPs(pid: number, fresh = false): ProcessInfo | undefined {
  const known = answers.get(pid);
  if (known && !fresh && steadyNow() - known.at < CACHE_MS) return known.info;
  const { stdout } = spawnSync('/bin/ps', ['-ww', ...COLUMNS, '-p', String(pid)], {
    encoding: 'utf8',
    env: { LC_ALL: 'C', TZ: 'UTC' },
  });
  const info = readPsLine(stdout ?? '');
  answers.set(pid, { at: steadyNow(), info });
  return info;
}

export const darwin: System = unixSystem(askPs);
