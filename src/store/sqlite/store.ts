import { join } from 'node:path';
import { sleep } from '../../base/clock.js';
import { listen, ring } from '../bells.js';
import { checkSchema, migrate, touch } from '../migrations/index.js';
import type { Dialect } from '../migrations/migration.js';
import { Queue } from '../queue.js';
import type { Store, StoreOptions, Topic, Tx, Value } from '../store.js';
import { Connection } from './connection.js';
import { isBusy, SQLITE_RECOVERY, withRemedy } from './failures.js';

const DIALECT: Dialect = { key: 'INTEGER PRIMARY KEY AUTOINCREMENT', bytes: 'BLOB', compact: 'WITHOUT ROWID' };

/** Each writes one page. A full disk may still have room for one, but not for a few sends. */
const TRIAL_WRITES = 32;

type Begin = 'BEGIN' | 'BEGIN IMMEDIATE';

/** Touches the disk at its first transaction, not before. */
export class SqliteStore implements Store {
  epoch = 0;
  readonly pollMs = 1000;
  readonly recovery = SQLITE_RECOVERY;
  readonly location: string;
  readonly #clock: () => number;
  readonly #patienceMs: number;
  #connection: Connection | undefined;
  readonly #queue = new Queue();

  constructor(folder: string, { clock = Date.now, patienceMs = 10_000 }: StoreOptions = {}) {
    this.location = folder;
    this.#clock = clock;
    this.#patienceMs = patienceMs;
  }

  read<T>(work: (tx: Tx) => Promise<T>): Promise<T> {
    return this.#enqueue('BEGIN', work);
  }

  /** Takes the write lock at the start: a transaction that began as a reader cannot wait for it later. */
  write<T>(work: (tx: Tx) => Promise<T>): Promise<T> {
    return this.#enqueue('BEGIN IMMEDIATE', work);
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

  close(): Promise<void> {
    return this.#queue.run(async () => {
      this.#connection?.checkpoint();
      this.#disconnect();
    });
  }

  #disconnect(): void {
    this.#connection?.close();
    this.#connection = undefined;
  }

  #enqueue<T>(begin: Begin, work: (tx: Tx) => Promise<T>): Promise<T> {
    return this.#queue.run(async (waitedMs) => {
      for (;;) {
        try {
          return await this.#transact(await this.#connect(), begin, async (tx) => {
            await checkSchema(tx, this.location);
            return work(tx);
          });
        } catch (error) {
          if (!isBusy(error) || waitedMs() > this.#patienceMs) throw withRemedy(error, this.location);
          await sleep(1 + Math.random() * Math.min(2 + waitedMs() / 4, 20));
        }
      }
    });
  }

  async #connect(): Promise<Connection> {
    if (this.#connection?.orphaned) {
      this.#disconnect();
      this.epoch++;
    }
    if (this.#connection) return this.#connection;
    const connection = new Connection(join(this.location, 'store.db'));
    try {
      const outdated = await this.#transact(connection, 'BEGIN', async (tx) => {
        const isNew = !(await tx.get("SELECT 1 FROM sqlite_schema WHERE name = 'migrations'"));
        return isNew || (await checkSchema(tx, this.location)).outdated;
      });
      if (outdated) await this.#transact(connection, 'BEGIN IMMEDIATE', (tx) => migrate(tx, DIALECT));
    } catch (error) {
      connection.close();
      throw error;
    }
    this.#connection = connection;
    return connection;
  }

  async #transact<T>(connection: Connection, begin: Begin, work: (tx: Tx) => Promise<T>): Promise<T> {
    const changed = new Set<Topic>();
    connection.run(begin, []);
    try {
      const result = await work({
        now: this.#clock(),
        machine: '',
        lock: () => {},
        all: async <Row>(sql: string, ...params: Value[]) => connection.all<Row>(sql, params),
        get: async <Row>(sql: string, ...params: Value[]) => connection.all<Row>(sql, params)[0],
        run: async (sql, ...params) => connection.run(sql, params),
        changed: (topic) => changed.add(topic),
      });
      connection.run('COMMIT', []);
      for (const topic of changed) ring(this.location, topic);
      return result;
    } catch (error) {
      connection.rollBack();
      throw error;
    }
  }
}
