// Copies of uncommitted work and of open losses stay. The rest goes by age and size.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { DAY } from '../base/clock.js';
import { namesIn, statOf } from '../base/files.js';
import type { Journal } from './journal.js';

const KEPT_MS = 7 * DAY;
const MOST_BYTES = 200 * 1024 * 1024;

const OPEN_LOSSES = "SELECT loss FROM removals JOIN losses ON number = loss WHERE isOpen = 1 AND fate = 'lost'";
const NEEDED = `SELECT digest FROM files UNION SELECT before FROM removals WHERE loss IN (${OPEN_LOSSES})`;
/** After a day, a change that its reader has yet to hear of may be told without its lines. */
const UNTOLD = 'SELECT before FROM news WHERE at > $1 UNION SELECT after FROM news WHERE at > $1';

export function prune(journal: Journal, now = Date.now(), mostBytes = MOST_BYTES, deadline?: number): Promise<void> {
  for (const name of namesIn(journal.folder).filter((one) => /^damaged-|\.tmp$/.test(one))) {
    const file = join(journal.folder, name);
    if (now - (statOf(file)?.ctimeMs ?? now) > KEPT_MS) rmSync(file, { force: true });
  }
  return journal.write((tables) => {
    const spare = tables.all<{ at: number; size: number }>(
      `SELECT MAX(at) AS at, MAX(size) AS size FROM copies WHERE digest NOT IN (${NEEDED}) AND digest IN (SELECT digest FROM blobs) GROUP BY digest
       UNION ALL SELECT at, SUM(length(pieces) + COALESCE(length(patch), 0)) FROM removals JOIN losses ON number = loss
       WHERE loss NOT IN (${OPEN_LOSSES}) GROUP BY loss ORDER BY at DESC`,
    );
    let total = 0;
    // A tenth less than may be kept, so that this is not needed again at once.
    const firstOver = spare.find(({ size }) => {
      total += size;
      return total > 0.9 * mostBytes;
    });
    const upTo = Math.max(now - KEPT_MS, firstOver?.at ?? 0);
    tables.run(`DELETE FROM losses WHERE at <= $1 AND isSettled = 1 AND number NOT IN (${OPEN_LOSSES})`, upTo);
    tables.run(`DELETE FROM copies WHERE at <= $1 AND (digest = '' OR digest NOT IN (${NEEDED}))`, upTo);
    tables.run(
      `DELETE FROM blobs WHERE digest NOT IN (SELECT digest FROM copies UNION ${NEEDED} UNION ${UNTOLD})`,
      now - DAY,
    );
    for (const table of ['moves', 'seen', 'news']) tables.run(`DELETE FROM ${table} WHERE at <= $1`, now - KEPT_MS);
    tables.setFact('grown', 0);
    tables.setFact('prunedAt', now);
  }, deadline);
}

export async function pruneIfDue(journal: Journal, deadline?: number): Promise<void> {
  const fact = (name: string): number => Number(journal.tables.fact(name) ?? 0);
  if (fact('grown') > 0.1 * MOST_BYTES || Math.abs(Date.now() - fact('prunedAt')) > DAY)
    await prune(journal, Date.now(), MOST_BYTES, deadline);
}
