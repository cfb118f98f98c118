// A transaction that has written anything also writes its number, by which a lost COMMIT can be checked.
import { randomUUID } from 'node:crypto';
import type { Tx } from '../store.js';
import type { Connection } from './connection.js';
import { begin } from './locks.js';

export const COMMITS_TABLE =
  'CREATE TABLE IF NOT EXISTS commits (writer TEXT PRIMARY KEY, number BIGINT NOT NULL, at BIGINT NOT NULL)';
const KEPT_MS = 24 * 3_600_000;

export class CommitMarks {
  #writer = '';
  #writes = 0;

  /** Returns whether the transaction has written anything. One that runs `alone` also clears away old marks. */
  async mark(tx: Tx, now: number, alone: boolean): Promise<boolean> {
    this.#writer ||= randomUUID();
    if (alone) await tx.run('DELETE FROM commits WHERE at < $1', now - KEPT_MS);
    const sql = `INSERT INTO commits SELECT $1, $2, $3 WHERE pg_current_xact_id_if_assigned() IS NOT NULL
      ON CONFLICT (writer) DO UPDATE SET number = excluded.number, at = excluded.at RETURNING 1`;
    return (await tx.get(sql, this.#writer, ++this.#writes, now)) !== undefined;
  }

  async lastWasCommitted(connection: Connection): Promise<boolean> {
    // The lock waits for the doubtful transaction to end, one way or the other.
    await connection.script(`${begin('all')}; COMMIT`);
    const sql = 'SELECT 1 FROM commits WHERE writer = $1 AND number = $2';
    return (await connection.query(sql, [this.#writer, this.#writes])).length > 0;
  }
}
