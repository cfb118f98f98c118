import { StoreFailure } from '../../base/errors.js';
import { Queue } from '../queue.js';
import { addressProblem } from './address.js';
import { PgSession } from './pg-session.js';

/** How long a server may take over its greeting, or over BEGIN. Neither waits for a lock. */
export const GREETING_MS = 5000;

/** A connection that is opened when it is needed and again when it is lost, and the queue of those who use it. */
export class Link {
  readonly queue = new Queue();
  readonly #url: string;
  readonly #patienceMs: number;
  #connection: PgSession | undefined;

  constructor(url: string, patienceMs: number) {
    this.#url = url;
    this.#patienceMs = patienceMs;
  }

  /** Whether the server has answered a statement on the present connection. */
  get established(): boolean {
    return this.#connection?.direct !== undefined;
  }

  /** Whether it is known that no pooler is in between. */
  get isDirect(): boolean {
    return this.#connection?.direct === true;
  }

  /** Call it only during a turn in the queue. */
  async connect(greetingMs = GREETING_MS): Promise<PgSession> {
    if (this.#connection && !this.#connection.lost) return this.#connection;
    const problem = addressProblem(this.#url);
    if (problem)
      throw new StoreFailure(
        `The store's address, from AGENT_MESSAGING_URL or config.json, ${problem}.`,
        'No other store is used instead.',
      );
    this.#connection = undefined;
    this.#connection = await PgSession.open(this.#url, greetingMs, this.#patienceMs + GREETING_MS);
    return this.#connection;
  }

  close(): Promise<void> {
    return this.queue.run(async () => this.#connection?.close());
  }
}
