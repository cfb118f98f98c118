import { DAY } from '../../base/clock.js';
import { isOutdated } from '../migrations/index.js';
import type { Topic, Tx, Value } from '../store.js';
import { CommitMarks, deleteMarksBefore } from './commits.js';
import { DatabaseFault } from './failures.js';
import { checkLocked } from './locks.js';
import { begin, OPENING, type Opened, type Terms } from './opening.js';
import type { PgSession } from './pg-session.js';
import { Pipeline } from './pipeline.js';
import { announce, deleteRingsBefore } from './rings.js';
import { prepareSchema, SchemaDue } from './schema.js';

const KEPT_MS = DAY;
/** An estimate of the database's time may be this far off. */
const SKEW_MS = 2000;

/** Work has used an estimate of the time that proved wrong. It is run again with a better one. */
export class WrongClock extends Error {}

/** The connection broke after COMMIT was sent. */
export class CommitInDoubt<T> extends Error {
  readonly result: T;

  constructor(result: T, cause: DatabaseFault) {
    super(cause.message, { cause });
    this.result = result;
  }
}

interface Handle extends Tx {
  readonly topics: Set<Topic>;
  wrote: boolean;
}

/** Makes one attempt at a transaction, in as few round trips as its work allows. */
export class Transactor {
  readonly marks = new CommitMarks();
  epoch = 0;
  readonly #location: string;
  readonly #machine: string;
  readonly #clock: (() => number) | undefined;
  /** How far the database's clock was ahead of ours at its last answer. */
  #offset = 0;

  constructor(location: string, machine: string, clock: (() => number) | undefined) {
    this.#location = location;
    this.#machine = machine;
    this.#clock = clock;
  }

  async run<T>(connection: PgSession, terms: Terms, work: (tx: Tx) => Promise<T>, checksClock = true): Promise<T> {
    const pipeline = new Pipeline(connection);
    const estimate = Date.now() + this.#offset;
    const fixedTime = this.#clock?.();
    const preconditions: (() => void)[] = [];
    let opening: Opened | undefined;
    let usedEstimate = false;

    void begin(connection, pipeline, terms);
    const opened = pipeline.add(
      this.#open(connection).then((answer) => {
        opening = answer;
        for (const check of preconditions) check();
        if (checksClock && usedEstimate && Math.abs(answer.started - estimate) > SKEW_MS) throw new WrongClock();
        return answer;
      }),
    );
    const now = (): number => {
      usedEstimate ||= fixedTime === undefined && !opening;
      return fixedTime ?? opening?.now ?? estimate;
    };
    const tx = this.#handle(pipeline, terms, now, (check) => (opening ? check() : preconditions.push(check)));

    let result: T;
    try {
      result = await work(tx);
      // COMMIT is never sent before the schema and the preconditions are known to be right.
      const { now } = await opened;
      if (tx.wrote || tx.topics.size > 0) await this.#finishWrite(tx, terms, now);
      else await pipeline.answered;
    } catch (error) {
      return rollBack(pipeline, terms, error);
    }
    if (!tx.wrote) {
      void pipeline.end('COMMIT', terms.greetingMs);
      return result;
    }
    const canArrive = !connection.lost;
    await pipeline.end('COMMIT').catch((error: unknown) => {
      throw canArrive && error instanceof DatabaseFault && error.lostConnection
        ? new CommitInDoubt(result, error)
        : error;
    });
    return result;
  }

  /** Makes the schema, or brings it up to date. */
  async prepare(connection: PgSession, terms: Terms): Promise<void> {
    const pipeline = new Pipeline(connection);
    const alone: Terms = { ...terms, locks: 'all' };
    void begin(connection, pipeline, alone);
    const tx = this.#handle(pipeline, alone, Date.now, (check) => check());
    await prepareSchema(tx, this.#location).catch((error: unknown) => rollBack(pipeline, alone, error));
    await pipeline.end('COMMIT');
  }

  async #open(connection: PgSession): Promise<Opened> {
    const [opening] = await connection.query<Opened>(OPENING, []).catch((error: unknown) => {
      throw error instanceof DatabaseFault && error.missingTable ? new SchemaDue() : error;
    });
    if (!opening || isOutdated(opening, this.#location)) throw new SchemaDue();
    connection.identify(opening.pid);
    this.epoch = opening.identity;
    this.#offset = opening.now - Date.now();
    return opening;
  }

  /** A write that runs alone also clears away what the engine no longer needs. */
  async #finishWrite(tx: Handle, { locks }: Terms, now: number): Promise<void> {
    if (locks === 'all')
      await Promise.all([deleteMarksBefore(tx, now - KEPT_MS), deleteRingsBefore(tx, now - KEPT_MS)]);
    await announce(tx, tx.topics, now);
    await this.marks.mark(tx, now);
  }

  #handle(pipeline: Pipeline, { locks }: Terms, now: () => number, precondition: Tx['precondition']): Handle {
    const send = <Row>(sql: string, params: Value[]): Promise<Row[]> => {
      tx.wrote ||= locks !== 'none' && !/^\s*SELECT\b/i.test(sql);
      return pipeline.query<Row>(sql, params);
    };
    const tx: Handle = {
      topics: new Set(),
      wrote: false,
      get now() {
        return now();
      },
      machine: this.#machine,
      precondition,
      all: async <Row>(sql: string, ...params: Value[]) => send<Row>(sql, params),
      get: async <Row>(sql: string, ...params: Value[]) => (await send<Row>(sql, params))[0],
      run: async (sql, ...params) => void send(sql, params),
      lock: (...rooms) => checkLocked(locks, rooms),
      changed: (topic) => {
        if (typeof topic === 'number') checkLocked(locks, [topic]);
        tx.topics.add(topic);
      },
    };
    return tx;
  }
}

/** If a statement has failed, that is the cause, whatever the work went on to throw. */
async function rollBack(pipeline: Pipeline, { greetingMs }: Terms, error: unknown): Promise<never> {
  const { answered } = pipeline;
  void pipeline.end('ROLLBACK', greetingMs);
  await answered;
  throw error;
}
