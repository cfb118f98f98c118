// SQLite does not say who holds its write lock, but the system knows.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { peek } from '../../base/files.js';
import { isSuspended } from '../../base/processes.js';
import { findBinary } from '../../base/programs.js';
import type { LockHolder } from '../queue.js';

/** The byte of the -shm file that a writer locks, as SQLite's file format has it. */
const WRITE_LOCK = 120;

function lockersOnLinux(file: string): number[] {
  const inode = statSync(file, { bigint: true, throwIfNoEntry: false })?.ino;
  const locks = (peek('/proc/locks') ?? '').matchAll(/^\d+: POSIX +\w+ +WRITE +(\d+) \w+:\w+:(\d+) (\d+) (\d+)/gm);
  return [...locks].flatMap(([, pid, locked, first, last]) =>
    locked === String(inode) && Number(first) <= WRITE_LOCK && WRITE_LOCK <= Number(last) ? Number(pid) : [],
  );
}

/** Other systems tell only who has the file open. If just one of those is suspended, we take it for the holder. */
function suspendedUser(file: string): number[] {
  const lsof = findBinary('lsof');
  if (!lsof) return [];
  const { stdout } = spawnSync(lsof, ['-t', '--', file], { encoding: 'utf8', timeout: 500 });
  const suspended = (stdout?.match(/\d+/g) ?? []).map(Number).filter(isSuspended);
  return suspended.length === 1 ? suspended : [];
}

export function findHolder(database: string): LockHolder | undefined {
  if (process.platform === 'win32') return undefined;
  const [pid] = (process.platform === 'linux' ? lockersOnLinux : suspendedUser)(`${database}-shm`);
  return pid ? { pid, suspended: isSuspended(pid) } : undefined;
}
