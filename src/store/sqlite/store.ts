import { statSync } from 'node:fs';
import { join } from 'node:path';
import { sleep, steadyNow } from '../../base/clock.js';
import { StoreFailure } from '../../base/errors.js';
import { listen, ring } from '../bells.js';
import { isOutdated, migrate, SCHEMA_STATE, type SchemaState, touch } from '../migrations/index.js';
import type { Dialect } from '../migrations/migration.js';
import { lockedBy, Overdue, Queue } from '../queue.js';
import type { Store, StoreOptions, Topic, Tx, Value } from '../store.js';
import { SqliteDatabase } from './database.js';
import { isBusy, mayBeFull, SQLITE_RECOVERY, withRemedy } from './failures.js';
import { findHolder } from './holder.js';

const DIALECT: Dialect = {
  key: 'INTEGER PRIMARY KEY AUTOINCREMENT',
  givenKeys: '',
  bytes: 'BLOB',
  jsonList: 'json_group_array',
  compact: 'WITHOUT ROWID',
};

/** Each writes one page. A full disk may still have room for one, but not for a few sends. */
const TRIAL_WRITES = 32;

const LONGEST_PAUSE_MS = 200;

/** Pauses grow with the wait. Otherwise a crowd that keeps asking for the lock takes the processor from whoever holds it. */
function pauseAfter(waitedMs: number): number {
  return 1 + Math.random() * Math.min(2 + waitedMs / 4, LONGEST_PAUSE_MS);
}

type Begin = 'BEGIN' | 'BEGIN IMMEDIATE';

/** Touches the disk at its first transaction, not before. */
export class SqliteStore implements Store {
  epoch = 0;
  readonly pollMs = 1000;
  readonly recovery = SQLITE_RECOVERY;
  readonly location: string;
  readonly #clock: () => number;
  readonly #patienceMs: number;
  #connection: SqliteDatabase | undefined;
  readonly #file: string;
  /** Keeps transactions in order. A write keeps its turn while it waits for the lock, and then reads overtake it. */
  readonly #queue = new Queue();
  /** Keeps those reads and the write's attempts from using the connection at once. */
  readonly #attempts = new Queue();

  constructor(folder: string, { clock = Date.now, patienceMs = 10_000 }: StoreOptions = {}) {
    this.location = folder;
    this.#file = join(folder, 'store.db');
    this.#clock = clock;
    this.#patienceMs = patienceMs;
  }

  read<T>(work: (tx: Tx) => Promise<T>, deadline?: number): Promise<T> {
    return this.#enqueue('BEGIN', work, deadline);
  }

  /** Takes the write lock at the start: a transaction that began as a reader cannot wait for it later. */
  write<T>(work: (tx: Tx) => Promise<T>, _rooms?: number[], deadline?: number): Promise<T> {
    return this.#enqueue('BEGIN IMMEDIATE', work, deadline);
  }

  watch(topic: Topic, onChange: () => void): () => void {
    return listen(this.location, topic, onChange);
  }

  /** Writers ring the file themselves. */
  relayToFile(): void {}

  async isIntact(): Promise<boolean> {
    const verdict = await this.read((tx) => tx.get<{ quick_check: string }>('PRAGMA quick_check(1)'));
    return verdict?.quick_check === 'ok';
  }

  async tryWriting(): Promise<void> {
    for (let left = TRIAL_WRITES; left > 0; left--) await this.write(touch);
  }

  async roundTripMs(): Promise<undefined> {}

  close(): Promise<void> {
    const close = async (): Promise<void> => {
      this.#connection?.checkpoint();
      this.#disconnect();
    };
    return this.#queue.run(() => this.#attempts.run(close));
  }

  #disconnect(): void {
    this.#connection?.close();
    this.#connection = undefined;
  }

  async #enqueue<T>(begin: Begin, work: (tx: Tx) => Promise<T>, deadline = Infinity): Promise<T> {
    const asked = steadyNow();
    const until = Math.min(deadline, asked + this.#patienceMs);
    const persist = async (onBusy = (): void => {}): Promise<T> => {
      for (;;) {
        try {
          return await this.#attempts.run(() => this.#attempt(begin, work), deadline);
        } catch (error) {
          if (!isBusy(error) || steadyNow() > until) throw error;
          onBusy();
          await sleep(Math.min(pauseAfter(steadyNow() - asked), until - steadyNow()));
        }
      }
    };
    try {
      const inTurn = (): Promise<T> => persist(() => this.#queue.setBlocked(true));
      return await this.#queue.run(inTurn, deadline, begin === 'BEGIN' ? persist : undefined);
    } catch (error) {
      if (error instanceof Overdue && !error.blocked)
        throw new StoreFailure(`The store in ${this.location} is busy.`, 'Nothing was changed. Try again.');
      if (error instanceof Overdue || isBusy(error))
        throw lockedBy(`The store in ${this.location}`, findHolder(this.#file));
      throw withRemedy(error, this.location);
    }
  }

  async #attempt<T>(begin: Begin, work: (tx: Tx) => Promise<T>): Promise<T> {
    let connection: SqliteDatabase;
    try {
      connection = await this.#connect();
    } catch (error) {
      if (begin === 'BEGIN' && mayBeFull(error)) return this.#readWithoutSpace(work, error);
      throw error;
    }
    return this.#transact(connection, begin, async (tx) => {
      await this.#checkSchema(tx);
      return work(tx);
    });
  }

  /**
   * The first process to open the store makes its -shm file, which a full disk does not allow. Then nobody can write
   * either, so if the WAL is empty, store.db is the whole store and holds still.
   */
  async #readWithoutSpace<T>(work: (tx: Tx) => Promise<T>, failure: unknown): Promise<T> {
    const bytes = (file: string): number => statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    if (bytes(`${this.#file}-wal`) > 0 || bytes(this.#file) === 0) throw failure;
    const connection = new SqliteDatabase(this.#file, true);
    try {
      return await this.#transact(connection, 'BEGIN', async (tx) => {
        if (await this.#needsMigrating(tx)) throw failure;
        return work(tx);
      });
    } finally {
      connection.close();
    }
  }

  async #needsMigrating(tx: Tx): Promise<boolean> {
    const isNew = !(await tx.get("SELECT 1 FROM sqlite_schema WHERE name = 'migrations'"));
    return isNew || this.#checkSchema(tx);
  }

  /** Returns whether migrations are due. */
  async #checkSchema(tx: Tx): Promise<boolean> {
    return isOutdated(await tx.get<SchemaState>(SCHEMA_STATE), this.location);
  }

  async #connect(): Promise<SqliteDatabase> {
    if (this.#connection?.orphaned) {
      this.#disconnect();
      this.epoch++;
    }
    if (this.#connection) return this.#connection;
    const connection = new SqliteDatabase(this.#file);
    try {
      const outdated = await this.#transact(connection, 'BEGIN', (tx) => this.#needsMigrating(tx));
      if (outdated) await this.#transact(connection, 'BEGIN IMMEDIATE', (tx) => migrate(tx, DIALECT));
    } catch (error) {
      connection.close();
      throw error;
    }
    this.#connection = connection;
    return connection;
  }

  async #transact<T>(connection: SqliteDatabase, begin: Begin, work: (tx: Tx) => Promise<T>): Promise<T> {
    const changed = new Set<Topic>();
    let ended = false;
    // When one branch of a Promise.all fails, the others go on. Their statements must not run outside the transaction.
    const open = (): SqliteDatabase => {
      if (ended) throw new Error('the transaction has ended');
      return connection;
    };
    connection.run(begin, []);
    try {
      const result = await work({
        now: this.#clock(),
        machine: '',
        lock: () => {},
        precondition: (check) => check(),
        all: async <Row>(sql: string, ...params: Value[]) => open().all<Row>(sql, params),
        get: async <Row>(sql: string, ...params: Value[]) => open().all<Row>(sql, params)[0],
        run: async (sql, ...params) => open().run(sql, params),
        changed: (topic) => changed.add(topic),
      });
      connection.run('COMMIT', []);
      for (const topic of changed) ring(this.location, topic);
      return result;
    } catch (error) {
      connection.rollBack();
      throw error;
    } finally {
      ended = true;
    }
  }
}
