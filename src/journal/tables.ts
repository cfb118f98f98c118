// A journal's database: its rows, and the queries that several parts share.
import type { ProcessRef } from '../base/processes.js';
import type { SqliteDatabase } from '../store/sqlite/database.js';
import type { Value } from '../store/store.js';
import type { Fate } from './fates.js';
import { digestOf, type Version } from './versions.js';

/** Forward only. `user_version` says how many have run. */
export const MIGRATIONS = [
  [
    'CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL)',
    'CREATE TABLE blobs (digest TEXT PRIMARY KEY, bytes BLOB NOT NULL)',
    `CREATE TABLE files (path TEXT PRIMARY KEY, stamp TEXT NOT NULL, head TEXT NOT NULL, digest TEXT NOT NULL,
      mode INTEGER NOT NULL, lookedAt REAL NOT NULL, work TEXT NOT NULL) WITHOUT ROWID`,
    'CREATE TABLE weaves (path TEXT PRIMARY KEY REFERENCES files ON DELETE CASCADE, weave TEXT NOT NULL)',
    `CREATE TABLE copies (key INTEGER PRIMARY KEY, path TEXT NOT NULL, author TEXT NOT NULL, sure INTEGER NOT NULL,
      at INTEGER NOT NULL, digest TEXT NOT NULL, mode INTEGER NOT NULL, size INTEGER NOT NULL, isOver INTEGER NOT NULL DEFAULT 0)`,
    'CREATE INDEX copies_by_path ON copies (path, isOver, author)',
    'CREATE INDEX copies_by_author ON copies (author, at)',
    `CREATE TABLE calls (key INTEGER PRIMARY KEY AUTOINCREMENT, agent TEXT NOT NULL, subagent TEXT NOT NULL, id TEXT NOT NULL,
      kind TEXT NOT NULL, process TEXT, startedAt INTEGER NOT NULL, endedAt INTEGER, hasRun INTEGER NOT NULL DEFAULT 0,
      hides INTEGER NOT NULL, names TEXT NOT NULL)`,
    `CREATE TABLE losses (number INTEGER PRIMARY KEY AUTOINCREMENT, owner TEXT NOT NULL, fate TEXT NOT NULL, at INTEGER NOT NULL,
      remover TEXT NOT NULL, sure INTEGER NOT NULL, heldBy INTEGER, since INTEGER NOT NULL, head TEXT NOT NULL,
      isSettled INTEGER NOT NULL, ownerTold INTEGER NOT NULL, removerTold INTEGER NOT NULL)`,
    'CREATE INDEX losses_due ON losses (number) WHERE isSettled = 0 OR ownerTold = 0 OR removerTold = 0',
    `CREATE TABLE removals (key INTEGER PRIMARY KEY, loss INTEGER NOT NULL REFERENCES losses ON DELETE CASCADE, path TEXT NOT NULL,
      isOpen INTEGER NOT NULL, before TEXT NOT NULL, mode INTEGER NOT NULL, exactFrom TEXT, pieces TEXT NOT NULL, patch TEXT)`,
    'CREATE INDEX removals_by_path ON removals (path, isOpen)',
    'CREATE INDEX removals_by_loss ON removals (loss, isOpen)',
    'CREATE TABLE moves (key INTEGER PRIMARY KEY, head TEXT NOT NULL, since INTEGER NOT NULL, at INTEGER NOT NULL, movers TEXT NOT NULL)',
    `CREATE TABLE seen (path TEXT NOT NULL, reader TEXT NOT NULL, at INTEGER NOT NULL, stamp TEXT NOT NULL, shape TEXT NOT NULL,
      isNew INTEGER NOT NULL, isIgnored INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (reader, path)) WITHOUT ROWID`,
    'CREATE INDEX seen_by_path ON seen (path)',
    `CREATE TABLE news (key INTEGER PRIMARY KEY, reader TEXT NOT NULL, path TEXT NOT NULL, kind TEXT NOT NULL, author TEXT NOT NULL,
      sure INTEGER NOT NULL, at INTEGER NOT NULL, head TEXT NOT NULL, before TEXT NOT NULL, after TEXT NOT NULL, isExact INTEGER NOT NULL)`,
    'CREATE INDEX news_by_reader ON news (reader, path)',
  ],
];

/** An uncommitted file, as the last look found it. Its weave is in `weaves`. */
export interface FileRow {
  path: string;
  stamp: string;
  /** As `readDirty` gives it. */
  head: string;
  /** Empty for a file that is deleted. */
  digest: string;
  mode: number;
  lookedAt: number;
  /** JSON: the weave's `Work`. */
  work: string;
}

/** A version that a look has found. Its bytes are in `blobs`, unless no copy could be kept. */
export interface CopyRow {
  key: number;
  path: string;
  author: string;
  sure: 0 | 1;
  at: number;
  digest: string;
  mode: number;
  size: number;
  /** 1 once its author's work in the file was committed, or discarded by that author. */
  isOver: 0 | 1;
}

export interface CallRow {
  key: number;
  agent: string;
  /** Empty for the agent itself. */
  subagent: string;
  /** Pairs its two hooks. */
  id: string;
  /** A row of the kind `subagent` only says that one runs. */
  kind: 'edit' | 'command' | 'background' | 'subagent';
  /** The client's. */
  process: ProcessRef | null;
  startedAt: number;
  endedAt: number | null;
  hasRun: 0 | 1;
  hides: 0 | 1;
  /** JSON: what it names, and its words. */
  names: string;
}

/** One author's work that left the checkout at one time. Only that of the fate `lost` is a loss to anyone. */
export interface LossRow {
  number: number;
  owner: string;
  fate: Fate;
  at: number;
  /** Who removed it, and 1 if that is sure. */
  remover: string;
  sure: 0 | 1;
  /** The call that may yet put it back. */
  heldBy: number | null;
  /** The time and the commit of the look before. A commit since then may have the work. */
  since: number;
  head: string;
  /** 1 once that call has ended and git has been asked. Nobody hears of it before. */
  isSettled: 0 | 1;
  ownerTold: 0 | 1;
  removerTold: 0 | 1;
}

/** A loss's share of one file. */
export interface RemovalRow {
  key: number;
  loss: number;
  path: string;
  /** 0 once the work is back. */
  isOpen: 0 | 1;
  /** The digest and mode of the file's version just before. */
  before: string;
  mode: number;
  /** The digest after, if nothing else went or came. From that, the version before can be put back as it is. */
  exactFrom: string | null;
  /** JSON: the `Piece`s that are not back yet, and the `Patch`. */
  pieces: string;
  patch: string | null;
}

/** A file that an agent has seen. */
export interface SeenRow {
  path: string;
  reader: string;
  at: number;
  /** When it was first seen, or at the last change that a look has found. `shape` is empty where content is kept. */
  stamp: string;
  shape: string;
  /** 1 until the agent has been told whose work it holds. */
  isNew: 0 | 1;
  isIgnored: 0 | 1;
}

/** What an author has done to a file that another agent has seen, or to the branch, until that agent is told. */
export interface NewsRow {
  key: number;
  reader: string;
  path: string;
  kind: 'changed' | 'committed' | 'moved';
  author: string;
  sure: 0 | 1;
  at: number;
  /** The commit of the look before. */
  head: string;
  /** Digests, which are empty for no file. Of a move, the commit and the branch. */
  before: string;
  after: string;
  isExact: 0 | 1;
}

export class Tables {
  readonly db: SqliteDatabase;

  constructor(db: SqliteDatabase) {
    this.db = db;
  }

  all<Row>(sql: string, ...params: Value[]): Row[] {
    return this.db.all<Row>(sql, params);
  }

  get<Row>(sql: string, ...params: Value[]): Row | undefined {
    return this.db.all<Row>(sql, params)[0];
  }

  run(sql: string, ...params: Value[]): void {
    this.db.run(sql, params);
  }

  /** Replaces a row with the same key. Returns the key of a new one. */
  put(table: string, row: Record<string, Value>): number {
    const names = Object.keys(row);
    this.run(`REPLACE INTO ${table} (${names}) VALUES (${names.map((_, at) => `$${at + 1}`)})`, ...Object.values(row));
    return this.get<{ key: number }>('SELECT last_insert_rowid() AS key')?.key ?? 0;
  }

  fact(name: string): string | undefined {
    return this.get<{ value: string }>('SELECT value FROM facts WHERE name = $1', name)?.value;
  }

  /** When the last look at the whole checkout began. 0 before the first. */
  get lookedAt(): number {
    return Number(this.fact('lookedAt') ?? 0);
  }

  setFact(name: string, value: string | number): void {
    this.run('REPLACE INTO facts VALUES ($1, $2)', name, String(value));
  }

  /** Undefined if there is no copy, or it is damaged. */
  blob(digest: string): Buffer | undefined {
    const bytes = this.get<{ bytes: Uint8Array }>('SELECT bytes FROM blobs WHERE digest = $1', digest)?.bytes;
    return bytes && digestOf(bytes) === digest ? Buffer.from(bytes) : undefined;
  }

  hasBlob(digest: string): boolean {
    return this.get('SELECT 1 FROM blobs WHERE digest = $1', digest) !== undefined;
  }

  addBlob(digest: string, bytes: Buffer): void {
    if (this.blob(digest)) return;
    this.run('REPLACE INTO blobs VALUES ($1, $2)', digest, bytes);
    this.setFact('grown', Number(this.fact('grown') ?? 0) + bytes.length);
  }

  /** Records a version, or with none, a deletion. */
  addCopy(
    copy: Pick<CopyRow, 'path' | 'author' | 'sure' | 'at'>,
    version: Version | undefined,
    keepsContent: boolean,
  ): void {
    const { digest = '', mode = 0, size = 0, bytes } = version ?? {};
    if (bytes && keepsContent) this.addBlob(digest, bytes);
    this.put('copies', { ...copy, digest, mode, size });
  }
}
