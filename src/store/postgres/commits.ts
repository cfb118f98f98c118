// A transaction that has written anything also writes its number, by which a lost COMMIT can be checked.
import type { Tx } from '../store.js';

export const COMMITS_TABLE =
  'CREATE TABLE IF NOT EXISTS commits (writer TEXT PRIMARY KEY, number BIGINT NOT NULL, at BIGINT NOT NULL)';

export class CommitMarks {
  #writer = '';
  #writes = 0;

  /** A transaction whose statements changed no row gets no mark, and so need not wait for the disk. */
  mark(tx: Tx, now: number): Promise<void> {
    this.#writer ||= crypto.randomUUID();
    const sql = `INSERT INTO commits SELECT $1, $2, $3 WHERE pg_current_xact_id_if_assigned() IS NOT NULL
      ON CONFLICT (writer) DO UPDATE SET number = excluded.number, at = excluded.at`;
    return tx.run(sql, this.#writer, ++this.#writes, now);
  }

  /** Ask with the whole store locked. That waits for the doubtful transaction to end, one way or the other. */
  async lastWasCommitted(tx: Tx): Promise<boolean> {
    const sql = 'SELECT 1 FROM commits WHERE writer = $1 AND number = $2';
    return (await tx.get(sql, this.#writer, this.#writes)) !== undefined;
  }
}

export function deleteMarksBefore(tx: Tx, time: number): Promise<void> {
  return tx.run('DELETE FROM commits WHERE at < $1', time);
}
