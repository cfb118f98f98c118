// The only file that knows the driver. Its API is that of node:sqlite, which can take over when Node 20 is dropped.
import { closeSync, existsSync, mkdirSync, openSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { DatabaseSync, type DatabaseSyncInstance, type StatementSyncInstance } from '@photostructure/sqlite';
import { errorCode } from '../../base/errors.js';
import type { Value } from '../store.js';
import { NoWal } from './failures.js';

const WAL_LIMIT_BYTES = 4 * 1024 * 1024;
/** Half the default. A send rewrites a few small rows, each of which costs a whole page in the WAL. */
const PAGE_BYTES = 2048;

/** Opens only a file that it creates: closing any handle on a database drops this process's locks on it. */
function createPrivately(file: string): void {
  if (existsSync(file)) return;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  try {
    closeSync(openSync(file, 'wx', 0o600));
  } catch (error) {
    if (errorCode(error) !== 'EEXIST') throw error;
  }
}

interface Prepared {
  statement: StatementSyncInstance;
  /** The names of its columns, once it has given a row. */
  names?: string[];
}

/** The driver takes twice as long to make such an object itself, and then its fields are slow to read. */
function rowOf(names: string[], values: unknown[]): unknown {
  const row: Record<string, unknown> = {};
  names.forEach((name, index) => {
    row[name] = values[index];
  });
  return row;
}

export class SqliteDatabase {
  readonly #file: string;
  readonly #inode: number;
  readonly #db: DatabaseSyncInstance;
  readonly #statements = new Map<string, Prepared>();

  /** `asItLies` reads the file alone: it takes no locks, needs no space, and does not see the WAL. */
  constructor(file: string, asItLies = false) {
    if (!asItLies) createPrivately(file);
    this.#file = file;
    this.#inode = statSync(file).ino;
    if (asItLies) {
      this.#db = new DatabaseSync(new URL('?immutable=1', pathToFileURL(file)), { readOnly: true });
      return;
    }
    // No busy timeout: SQLite would wait with the event loop blocked. The store retries instead.
    this.#db = new DatabaseSync(file, { timeout: 0 });
    try {
      this.#configure();
    } catch (error) {
      this.close();
      throw error;
    }
  }

  #configure(): void {
    if (this.all<{ page_count: number }>('PRAGMA page_count', [])[0]?.page_count === 0) {
      this.#db.exec(`PRAGMA page_size = ${PAGE_BYTES}; PRAGMA auto_vacuum = FULL`);
    }
    if (this.all<{ journal_mode: string }>('PRAGMA journal_mode = WAL', [])[0]?.journal_mode !== 'wal')
      throw new NoWal();
    const pageBytes = this.all<{ page_size: number }>('PRAGMA page_size', [])[0]?.page_size ?? PAGE_BYTES;
    this.#db.exec(`
      PRAGMA synchronous = NORMAL;
      PRAGMA foreign_keys = ON;
      PRAGMA secure_delete = FAST;
      PRAGMA wal_autocheckpoint = ${Math.floor((0.95 * WAL_LIMIT_BYTES) / pageBytes)};
      PRAGMA journal_size_limit = ${WAL_LIMIT_BYTES};`);
  }

  /** Whether the file was deleted or replaced. Writing on would put messages where no other process finds them. */
  get orphaned(): boolean {
    return statSync(this.#file, { throwIfNoEntry: false })?.ino !== this.#inode;
  }

  /** A text that is built anew must be hashed anew, so the statements that every call runs are constants. */
  #prepare(sql: string): Prepared {
    let prepared = this.#statements.get(sql);
    if (!prepared) {
      prepared = { statement: this.#db.prepare(sql.replaceAll('$', '?')) };
      prepared.statement.setReturnArrays(true);
      this.#statements.set(sql, prepared);
    }
    return prepared;
  }

  all<Row>(sql: string, params: Value[]): Row[] {
    const prepared = this.#prepare(sql);
    const { statement } = prepared;
    try {
      return statement.all(...params).map((values: unknown[]) => {
        prepared.names ??= statement.columns().map(({ name }) => name);
        return rowOf(prepared.names, values) as Row;
      });
    } catch (error) {
      // The driver does not reset a query that failed, which would keep its locks and repeat the error when next
      // used. Asking for an iterator resets it without running it.
      try {
        statement.iterate();
      } catch {}
      throw error;
    }
  }

  run(sql: string, params: Value[]): void {
    this.#prepare(sql).statement.run(...params);
  }

  rollBack(): void {
    if (this.#db.isTransaction) this.#db.exec('ROLLBACK');
  }

  /** Empties the WAL unless someone is using it. The driver's `close` does not, while statements await collection. */
  checkpoint(): void {
    try {
      if (!this.orphaned) this.#db.exec('PRAGMA wal_checkpoint(TRUNCATE)');
    } catch {}
  }

  close(): void {
    this.#db.close();
  }
}
