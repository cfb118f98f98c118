// Short lists that the guard keeps in a checkout's journal, where they can be written while the store is locked.
import { steadyNow } from '../../base/clock.js';
import { attempt } from '../../base/errors.js';
import { parseJson } from '../../base/files.js';
import { sha256 } from '../../base/hash.js';
import type { Journal } from '../../journal/journal.js';
import type { Tables } from '../../journal/tables.js';

const MOST_KEPT = 200;
const PATIENCE_MS = 200;

/** Oldest first. */
export function memosIn<Memo>(tables: Tables | undefined, list: string): Memo[] {
  const memos = parseJson(attempt(() => tables?.fact(`guard's ${list}`)));
  return Array.isArray(memos) ? memos.filter(Boolean) : [];
}

/** False if they could not be written. */
export async function addMemos<Memo>(journal: Journal | undefined, list: string, memos: Memo[]): Promise<boolean> {
  const add = (tables: Tables): boolean => {
    tables.setFact(`guard's ${list}`, JSON.stringify([...memosIn(tables, list), ...memos].slice(-MOST_KEPT)));
    return true;
  };
  return (await journal?.write(add, steadyNow() + PATIENCE_MS).catch(() => false)) ?? false;
}

/** For what is denied once. What cannot be remembered is let through, or no repeat ever would be. */
export async function isFirstTime(journal: Journal | undefined, what: unknown): Promise<boolean> {
  const key = sha256(JSON.stringify(what)).slice(0, 16);
  return !memosIn<string>(journal?.tables, 'denials').includes(key) && addMemos(journal, 'denials', [key]);
}
