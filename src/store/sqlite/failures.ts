// Errors are told apart by SQLite's fixed wording, because the driver gives no result code for a failed query.
import { errorCode, errorText, StoreDamage, StoreFailure } from '../../base/errors.js';

export class NoWal extends Error {
  override message = 'WAL is not available';
}

const BUSY = /^(database( table| schema)? is locked|locking protocol)/;
const DAMAGED = /image is malformed|malformed database|is not a database/;

/** The files go first, because a log that a crash left beside store.db would be replayed over a backup. */
export const SQLITE_RECOVERY =
  'Close the agents and `export` each room, which saves all that can be read. Move all store.db* files away, then `import` the exports or put a backup in their place.';

export function isBusy(error: unknown): boolean {
  return BUSY.test(errorText(error));
}

export const isDamage = (error: unknown): boolean => DAMAGED.test(errorText(error));

/** SQLite reports a -shm file that cannot grow as an I/O error. */
export function mayBeFull(error: unknown): boolean {
  return /disk is full|disk I\/O error/.test(errorText(error));
}

const REMEDIES: [wording: RegExp, problem: string, remedy: string][] = [
  [
    /readonly database|unable to open database|access permission denied|^E(ACCES|PERM|ROFS|NOTDIR|EXIST|NOENT):/,
    'cannot be written',
    "Make it a folder that you may write to, with all its files, allow it in your client's sandbox, or set AGENT_MESSAGING_HOME to another folder for all agents.",
  ],
  [/disk is full|^E(NOSPC|DQUOT):/, 'is on a full disk', 'Free some space and try again.'],
  [DAMAGED, 'is damaged', SQLITE_RECOVERY],
  [
    /disk I\/O error|^WAL is not|^EIO:/,
    'cannot be read or written',
    "Check that the disk has space and is a local one: network file systems lack the shared memory that SQLite's WAL needs. AGENT_MESSAGING_HOME moves the store.",
  ],
];

/** Turns an error of the database or the disk into advice. Any other error passes unchanged. */
export function withRemedy(error: unknown, folder: string): unknown {
  if (errorCode(error) === undefined && !(error instanceof NoWal)) return error;
  const [, problem, remedy = ''] = REMEDIES.find(([wording]) => wording.test(errorText(error))) ?? [];
  if (!problem) return error;
  const Failure = isDamage(error) ? StoreDamage : StoreFailure;
  return new Failure(`The store in ${folder} ${problem} (${errorText(error)}).`, remedy, { cause: error });
}
