// Finding and opening the journal of a checkout. Each is a folder in the home, so none can evict or damage another.
import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { sleep, steadyNow } from '../base/clock.js';
import { attempt, errorText } from '../base/errors.js';
import { isRecord, namesIn, parseJson, peek, statOf } from '../base/files.js';
import { sha256 } from '../base/hash.js';
import { replaceFile } from '../base/replace-file.js';
import { findCheckout } from '../git/checkout.js';
import { SqliteDatabase } from '../store/sqlite/database.js';
import { isBusy, isDamage } from '../store/sqlite/failures.js';
import { MIGRATIONS, Tables } from './tables.js';

const DATABASE = 'journal.db';
const LABEL = 'checkout.json';

/** Says whose journal a folder is. */
export interface Label {
  top: string;
  repository: string;
  /** Stays the same when the checkout is moved within its disk. */
  identity: string;
}

const journalsIn = (home: string): string => join(home, 'journals');

function identityOf(top: string): string {
  const stats = statOf(top);
  return stats?.birthtimeMs ? `${stats.dev} ${stats.ino} ${stats.birthtimeMs}` : '';
}

/** The checkout has been removed or moved. Its journal outlasts it. */
export const isRemoved = (top: string): boolean => !existsSync(join(top, '.git'));

/** The labels of all checkouts that have a journal, also those that are gone. */
export function allLabels(home: string): Label[] {
  return namesIn(journalsIn(home)).flatMap((name) => {
    const label = parseJson(peek(join(journalsIn(home), name, LABEL)));
    return isRecord(label) && typeof label.top === 'string' ? (label as unknown as Label) : [];
  });
}

const folders = new Map<string, string>();

export function folderOf(home: string, top: string): string {
  if (!folders.has(top)) folders.set(top, sha256(top).slice(0, 24));
  return join(journalsIn(home), folders.get(top) ?? '');
}

/** A server keeps its journals open. */
const opened = new Map<string, Journal>();

export class Journal {
  readonly top: string;
  readonly folder: string;
  readonly tables: Tables;

  private constructor(top: string, folder: string) {
    const file = join(folder, DATABASE);
    this.top = top;
    this.folder = folder;
    try {
      this.tables = new Tables(new SqliteDatabase(file));
    } catch (error) {
      // In a sandbox or on a full disk nobody can write, so with an empty log the file alone is the whole journal.
      if (isBusy(error) || isDamage(error) || !existsSync(file) || statOf(`${file}-wal`)?.size) throw error;
      this.tables = new Tables(new SqliteDatabase(file, true));
    }
  }

  /** Undefined if the checkout has none. One that has been moved takes its journal along. */
  static async find(home: string, top: string, deadline = steadyNow() + 2000): Promise<Journal | undefined> {
    const folder = folderOf(home, top);
    if (opened.has(folder) || existsSync(join(folder, DATABASE))) return Journal.#open(top, folder, deadline);
    const identity = identityOf(top);
    const moved =
      identity && allLabels(home).find((one) => one.identity === identity && identityOf(one.top) !== identity);
    if (!moved) return undefined;
    attempt(() => renameSync(folderOf(home, moved.top), folder));
    if (!existsSync(folder)) return Journal.#open(top, folderOf(home, moved.top), deadline);
    return Journal.#label(top, folder, deadline);
  }

  static async open(home: string, top: string, deadline = steadyNow() + 2000): Promise<Journal> {
    return (await Journal.find(home, top, deadline)) ?? Journal.#label(top, folderOf(home, top), deadline);
  }

  static #label(top: string, folder: string, deadline: number): Promise<Journal> {
    const label: Label = { top, repository: findCheckout(top)?.repository ?? '', identity: identityOf(top) };
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    replaceFile(join(folder, LABEL), JSON.stringify(label));
    return Journal.#open(top, folder, deadline);
  }

  static async #open(top: string, folder: string, deadline: number): Promise<Journal> {
    const known = opened.get(folder);
    if (known && !known.tables.db.orphaned) return known;
    known?.close();
    if (known && !existsSync(folder)) return Journal.#label(top, folder, deadline);
    const journal = await whenFree(deadline, () => new Journal(top, folder));
    const { tables } = journal;
    const applied = (): number => tables.get<{ user_version: number }>('PRAGMA user_version')?.user_version ?? 0;
    try {
      if ((await whenFree(deadline, applied)) > MIGRATIONS.length)
        throw new Error('a newer agent-messaging has written it');
      if (applied() < MIGRATIONS.length)
        await journal.write(() => {
          for (const statement of MIGRATIONS.slice(applied()).flat()) tables.run(statement);
          // A number that was offered before the damage must not come to mean another loss.
          const damaged = namesIn(folder).filter((name) => /^damaged-\d+\.db$/.test(name)).length;
          if (applied() === 0) tables.run("INSERT INTO sqlite_sequence VALUES ('losses', $1)", 100_000 * damaged);
          tables.run(`PRAGMA user_version = ${MIGRATIONS.length}`);
        }, deadline);
    } catch (error) {
      tables.db.close();
      throw error;
    }
    opened.set(folder, journal);
    return journal;
  }

  /** All or nothing. `work` must not wait for anything. */
  write<T>(work: (tables: Tables) => T, deadline = steadyNow() + 2000): Promise<T> {
    const { tables } = this;
    return whenFree(deadline, () => {
      tables.run('BEGIN IMMEDIATE');
      try {
        const result = work(tables);
        tables.run('COMMIT');
        return result;
      } finally {
        tables.db.rollBack();
      }
    });
  }

  close(): void {
    opened.delete(this.folder);
    attempt(() => this.tables.db.close());
  }
}

async function whenFree<T>(deadline: number, work: () => T): Promise<T> {
  for (let pause = 1; ; pause = Math.min(2 * pause, 20)) {
    try {
      return work();
    } catch (error) {
      if (!isBusy(error) || steadyNow() > deadline) throw error;
      await sleep(1 + Math.random() * pause);
    }
  }
}

export function deleteJournal(home: string, top: string): void {
  const folder = folderOf(home, top);
  opened.get(folder)?.close();
  rmSync(folder, { recursive: true, force: true });
}

/** If the error is one of damage, moves the database aside, so that the next look starts afresh. Returns where it is now. */
export function setAsideIfDamaged(home: string, top: string, error: unknown): string | undefined {
  if (!isDamage(error) && !/^no such (table|column)/.test(errorText(error))) return undefined;
  const folder = folderOf(home, top);
  opened.get(folder)?.close();
  const aside = join(folder, `damaged-${Date.now()}.db`);
  for (const ending of ['-wal', '-shm', '']) attempt(() => renameSync(join(folder, DATABASE + ending), aside + ending));
  return aside;
}
