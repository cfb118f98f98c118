import { errorCode, errorText, StoreFailure, StoreUnreachable } from '../../base/errors.js';
import { Overdue } from '../queue.js';
import { describeAddress } from './address.js';

const LOST = /^($|08|57P0|25P03)/;
const UNREACHABLE = /^E(CONNREFUSED|NOTFOUND|AI_AGAIN|HOSTUNREACH|NETUNREACH|TIMEDOUT|NOENT)$/;

/** An error of the driver, as opposed to one that the rules throw inside a transaction. */
export class DatabaseFault extends Error {
  /** The SQLSTATE, or empty if the server did not answer. */
  readonly state: string;
  /** Whether the server could not be reached at all, as opposed to one that answered and then did not agree with us. */
  readonly #unreachable: boolean;

  constructor(cause: unknown) {
    super(errorText(cause) || String(errorCode(cause)));
    this.state = cause instanceof Error && 'severity' in cause ? String(errorCode(cause)) : '';
    this.#unreachable = UNREACHABLE.test(String(errorCode(cause)));
  }

  /** Whether connecting with TLS where we did without, or the reverse, might work. A pooler refuses with 08P01. */
  get mayDependOnTls(): boolean {
    return !this.#unreachable && ['', '28000', '08P01'].includes(this.state);
  }

  get missingTable(): boolean {
    return this.state === '42P01';
  }

  get lockTimeout(): boolean {
    return this.state === '55P03';
  }

  /** The connection is gone, or the server is going down or coming up. */
  get lostConnection(): boolean {
    return LOST.test(this.state);
  }

  get deadlock(): boolean {
    return this.state.startsWith('40');
  }
}

/** The server owes an answer and sends nothing. */
export class Silence extends DatabaseFault {
  constructor() {
    super('it does not answer');
  }

  override get mayDependOnTls(): boolean {
    return false;
  }
}

const REMEDIES: [state: RegExp, problem: string, remedy: string][] = [
  [/^28/, 'refused the user or password', 'Check them in the address, and pg_hba.conf on the server.'],
  [/^3D000/, 'does not exist', 'Create the database, or correct its name.'],
  [
    /^42501/,
    'lacks a right',
    'Grant the user CREATE on the database, or make it the owner of the schema agent_messaging.',
  ],
  [/^53300/, 'has no connection to spare', 'Raise max_connections, or connect agents through `agent-messaging serve`.'],
  [/^53100/, 'is on a full disk', 'Free some space and try again.'],
  [/^25006/, 'is read-only', 'Use the address of the primary server.'],
  [LOST, 'cannot be reached', 'Nothing was changed. Check that it runs, the address, and its sslmode.'],
];

export function withRemedy(error: unknown, url: string): unknown {
  if (error instanceof Overdue)
    return new StoreFailure(
      `The store at ${describeAddress(url)} is busy, or does not answer.`,
      'Nothing was changed. Try again.',
    );
  if (!(error instanceof DatabaseFault)) return error;
  if (error.state === '' && /certificate/i.test(error.message))
    return new StoreFailure(
      `The store at ${describeAddress(url)} cannot be reached (${error.message}).`,
      "Check the address's host name and sslmode, and name the authority's certificate with sslrootcert.",
    );
  const [, problem = 'failed', remedy = 'Nothing was changed.'] =
    REMEDIES.find(([state]) => state.test(error.state)) ?? [];
  const Failure = error.lostConnection ? StoreUnreachable : StoreFailure;
  return new Failure(`The store at ${describeAddress(url)} ${problem} (${error.message}).`, remedy);
}
