import type { Value } from '../store.js';
import type { PgSession } from './pg-session.js';

/** The statements of one transaction. They are sent at once, and each answer counts only if all before it succeeded. */
export class Pipeline {
  readonly #connection: PgSession;
  /** Settles when the last statement is answered, with the first failure. Later ones only say that there was one. */
  #answered: Promise<unknown> = Promise.resolve();
  #ended = false;

  constructor(connection: PgSession) {
    this.#connection = connection;
  }

  get answered(): Promise<unknown> {
    return this.#answered;
  }

  /** Makes a step part of the order: if it fails, so does all that follows. */
  add<T>(step: Promise<T>): Promise<T> {
    const answered = Promise.allSettled([this.#answered, step]).then(([earlier]) => {
      if (earlier.status === 'rejected') throw earlier.reason;
      return step;
    });
    // Nobody need await a write. Its failure comes out at the next query, or at the commit.
    answered.catch(() => {});
    this.#answered = answered;
    return answered;
  }

  query<Row>(sql: string, params: Value[]): Promise<Row[]> {
    // When one branch of a Promise.all fails, the others go on. Their statements must not land in the next transaction.
    if (this.#ended) throw new Error('the transaction has ended');
    return this.add(this.#connection.query<Row>(sql, params));
  }

  /** After a failure the server turns COMMIT into ROLLBACK, so it is safe to send before the answers are in. */
  end(how: 'COMMIT' | 'ROLLBACK', answerMs?: number): Promise<unknown> {
    this.#ended = true;
    const ended = this.add(this.#connection.script(how, answerMs));
    this.#connection.flush();
    return ended;
  }
}
