// A change is announced twice: by NOTIFY, and in a table that is polled by those who cannot LISTEN.
import type { Topic, Tx } from '../store.js';
import { type PgSession, SCHEMA } from './pg-session.js';

export const RINGS_TABLE =
  'CREATE TABLE IF NOT EXISTS rings (channel TEXT PRIMARY KEY, ring TEXT NOT NULL, at BIGINT NOT NULL)';

/** A channel for each topic, so that a process hears only of the rooms that it watches. */
export function channelOf(topic: Topic): string {
  return `${SCHEMA}_${topic}`;
}

/** In a fixed order, so that two writers cannot each wait for the other's row. */
export async function announce(tx: Tx, topics: Set<Topic>, now: number): Promise<void> {
  const sql = `INSERT INTO rings VALUES ($1, pg_current_xact_id()::text, $2)
    ON CONFLICT (channel) DO UPDATE SET ring = excluded.ring, at = excluded.at RETURNING pg_notify(channel, channel)`;
  for (const channel of [...topics].map(channelOf).sort()) await tx.run(sql, channel, now);
}

/** The last ring of each channel that has had one. It needs no transaction. */
export async function lastRings(connection: PgSession, channels: string[]): Promise<Map<string, string>> {
  const rows = await connection.query<{ channel: string; ring: string }>(
    `SELECT channel, ring FROM ${SCHEMA}.rings WHERE channel IN (SELECT json_array_elements_text($1))`,
    [JSON.stringify(channels)],
  );
  return new Map(rows.map(({ channel, ring }) => [channel, ring]));
}

export function deleteRingsBefore(tx: Tx, time: number): Promise<void> {
  return tx.run('DELETE FROM rings WHERE at < $1', time);
}
