import { sleep, steadyNow } from '../../base/clock.js';
import { StoreFailure } from '../../base/errors.js';
import { ring } from '../bells.js';
import { checkSchema, migrate, touch } from '../migrations/index.js';
import type { Dialect } from '../migrations/migration.js';
import { Queue } from '../queue.js';
import type { Store, StoreAddress, StoreOptions, Topic, Tx, Value } from '../store.js';
import { addressProblem, describeAddress } from './address.js';
import { COMMITS_TABLE, CommitMarks } from './commits.js';
import { Connection, SCHEMA } from './connection.js';
import { DatabaseFault, withRemedy } from './failures.js';
import { channelOf, Listener } from './listener.js';
import { begin, checkLocked, type Locks, OutOfScope } from './locks.js';

const DIALECT: Dialect = { key: 'BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY', bytes: 'BYTEA', compact: '' };
const RECONNECT_MS = 200;

/** Holds one connection for its transactions, and one more once something is watched. */
export class PostgresStore implements Store {
  /** NOTIFY is lost only with the connection, and then every watcher is told, so the poll can be slow. */
  readonly pollMs = 3000;
  readonly recovery =
    'Restore the database from a backup, or `export` the room, which saves all that can be read, `forget` it and `import` the file.';
  epoch = 0;
  readonly location: string;
  readonly #home: string;
  readonly #url: string;
  readonly #machine: string;
  readonly #clock: (() => number) | undefined;
  readonly #patienceMs: number;
  readonly #queue = new Queue();
  readonly #listener: Listener;
  readonly #marks = new CommitMarks();
  #connection: Connection | undefined;

  constructor(url: string, { home, machine }: StoreAddress, { clock, patienceMs = 10_000 }: StoreOptions = {}) {
    this.location = describeAddress(url);
    this.#url = url;
    this.#home = home;
    this.#machine = machine;
    this.#clock = clock;
    this.#patienceMs = patienceMs;
    this.#listener = new Listener(url, patienceMs);
  }

  read<T>(work: (tx: Tx) => Promise<T>): Promise<T> {
    return this.#run('none', work);
  }

  write<T>(work: (tx: Tx) => Promise<T>, rooms?: number[]): Promise<T> {
    return this.#run(rooms ?? 'all', work);
  }

  watch(topic: Topic, onChange: () => void): () => void {
    return addressProblem(this.#url) ? () => {} : this.#listener.watch(topic, onChange);
  }

  relayToFile(bell: string): void {
    this.watch(bell, () => ring(this.#home, bell));
  }

  /** PostgreSQL has no such check that an ordinary user may run. */
  async isIntact(): Promise<boolean> {
    return true;
  }

  tryWriting(): Promise<void> {
    return this.write(touch);
  }

  async close(): Promise<void> {
    await Promise.all([this.#queue.run(async () => this.#connection?.close()), this.#listener.close()]);
  }

  #run<T>(wanted: Locks, work: (tx: Tx) => Promise<T>): Promise<T> {
    let locks = wanted;
    return this.#queue.run(async (waitedMs) => {
      for (;;) {
        try {
          return await this.#transact(await this.#connect(), locks, async (tx) => {
            await checkSchema(tx, this.location);
            return work(tx);
          });
        } catch (error) {
          if (error instanceof OutOfScope) locks = error.needed;
          else await this.#pauseOrGiveUp(error, waitedMs());
        }
      }
    });
  }

  /** A database that we have reached before is given time to restart. One that we never reached is refused at once. */
  async #pauseOrGiveUp(error: unknown, waitedMs: number): Promise<void> {
    const mayPass =
      error instanceof DatabaseFault && (error.deadlock || (error.lostConnection && this.#connection !== undefined));
    if (!mayPass || waitedMs > this.#patienceMs) throw withRemedy(error, this.#url);
    await sleep(Math.random() * RECONNECT_MS);
  }

  async #connect(): Promise<Connection> {
    if (this.#connection && !this.#connection.lost) return this.#connection;
    const problem = addressProblem(this.#url);
    if (problem)
      throw new StoreFailure(
        `The store's address, from AGENT_MESSAGING_URL or config.json, ${problem}.`,
        'No other store is used instead.',
      );
    const connection = await Connection.open(this.#url, this.#patienceMs);
    try {
      await this.#prepareSchema(connection);
    } catch (error) {
      void connection.close();
      throw error;
    }
    this.#connection = connection;
    return connection;
  }

  async #prepareSchema(connection: Connection): Promise<void> {
    const outdated = await this.#transact(connection, 'none', async (tx) => {
      const exists = (await tx.get<{ found: unknown }>(`SELECT to_regclass('${SCHEMA}.migrations') AS found`))?.found;
      return !exists || (await checkSchema(tx, this.location)).outdated;
    });
    if (!outdated) return;
    await connection.script(begin('all'));
    const tx = this.#handle(connection, 0, 'all', new Set());
    // IF NOT EXISTS would still need the right to create one.
    if (!(await tx.get('SELECT 1 FROM pg_namespace WHERE nspname = $1', SCHEMA)))
      await tx.run(`CREATE SCHEMA ${SCHEMA}`);
    await tx.run(COMMITS_TABLE);
    await migrate(tx, DIALECT);
    await connection.script('COMMIT');
  }

  #handle(connection: Connection, now: number, locks: Locks, changed: Set<Topic>): Tx {
    return {
      now,
      machine: this.#machine,
      all: <Row>(sql: string, ...params: Value[]) => connection.query<Row>(sql, params),
      get: async <Row>(sql: string, ...params: Value[]) => (await connection.query<Row>(sql, params))[0],
      run: async (sql, ...params) => void (await connection.query(sql, params)),
      lock: (...rooms) => checkLocked(locks, rooms),
      changed: (topic) => {
        if (typeof topic === 'number') checkLocked(locks, [topic]);
        changed.add(topic);
      },
    };
  }

  async #transact<T>(connection: Connection, locks: Locks, work: (tx: Tx) => Promise<T>): Promise<T> {
    const changed = new Set<Topic>();
    let result: T;
    let marked = false;
    try {
      const [{ now = 0, identity = 0 } = {}] = await connection.script<{ now: number; identity: number }>(begin(locks));
      this.epoch = identity;
      const tx = this.#handle(connection, this.#clock?.() ?? now, locks, changed);
      result = await work(tx);
      if (locks !== 'none') marked = await this.#marks.mark(tx, now, locks === 'all');
      for (const topic of changed) await tx.run('SELECT pg_notify($1, $1)', channelOf(topic));
    } catch (error) {
      await connection.script('ROLLBACK').catch(() => {});
      throw error;
    }
    try {
      await connection.script('COMMIT');
    } catch (error) {
      if (!(marked && error instanceof DatabaseFault && error.lostConnection && (await this.#wasCommitted())))
        throw error;
    }
    return result;
  }

  async #wasCommitted(): Promise<boolean> {
    for (const started = steadyNow(); ; ) {
      try {
        return await this.#marks.lastWasCommitted(await this.#connect());
      } catch (error) {
        void this.#connection?.close();
        await this.#pauseOrGiveUp(error, steadyNow() - started).catch(() => {
          throw new StoreFailure(
            `The store at ${this.location} went away while saving, so it is unknown whether this took effect.`,
            'When it is back, check with read_messages before you repeat it.',
          );
        });
      }
    }
  }
}
