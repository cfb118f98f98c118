import { errorCode, errorText, StoreFailure } from '../../base/errors.js';

export class NoWal extends Error {}

const SQLITE = {
  perm: 3,
  busy: 5,
  locked: 6,
  readonly: 8,
  io: 10,
  corrupt: 11,
  full: 13,
  cantOpen: 14,
  protocol: 15,
  notADb: 26,
};
const BUSY: unknown[] = [SQLITE.busy, SQLITE.locked, SQLITE.protocol];

function codeOf(error: unknown): unknown {
  if (error instanceof NoWal) return SQLITE.io;
  // The low byte of an extended result code is its family.
  return error instanceof Error && 'errcode' in error ? Number(error.errcode) & 0xff : errorCode(error);
}

export function isBusy(error: unknown): boolean {
  return BUSY.includes(codeOf(error));
}

const REMEDIES: [codes: unknown[], problem: string, remedy: string][] = [
  [BUSY, 'is locked by another process', 'Nothing was changed. Try again.'],
  [
    [SQLITE.perm, SQLITE.readonly, SQLITE.cantOpen, 'EACCES', 'EPERM', 'EROFS', 'ENOTDIR', 'EEXIST', 'ENOENT'],
    'cannot be written',
    "Make it a folder that you may write to, allow it in your client's sandbox, or set AGENT_MESSAGING_HOME to another folder for all agents.",
  ],
  [[SQLITE.full, 'ENOSPC', 'EDQUOT'], 'is on a full disk', 'Free some space and try again.'],
  [
    [SQLITE.corrupt, SQLITE.notADb],
    'is damaged',
    'Close the agents, then restore store.db from a backup, or move the store.db* files away to start an empty store.',
  ],
  [
    [SQLITE.io],
    'cannot be read or written',
    "Check that the disk has space and is a local one: network file systems lack the shared memory that SQLite's WAL needs. AGENT_MESSAGING_HOME moves the store.",
  ],
];

/** Turns an error of the database or the disk into advice. Any other error passes unchanged. */
export function withRemedy(error: unknown, folder: string): unknown {
  const [, problem, remedy] = REMEDIES.find(([codes]) => codes.includes(codeOf(error))) ?? [];
  if (!problem) return error;
  return new StoreFailure(`The store in ${folder} ${problem} (${errorText(error) || 'no WAL'}). ${remedy}`, {
    cause: error,
  });
}
