// The statements that start a transaction. Nobody waits for their answers before sending more.
import { SCHEMA_STATE, type SchemaState } from '../migrations/index.js';
import { type Locks, lockStatements } from './locks.js';
import { type PgSession, SCHEMA } from './pg-session.js';
import type { Pipeline } from './pipeline.js';

/** The server ends the transaction of a process that froze, so that its locks come free. */
const FROZEN_MS = 8000;
/** A write whose locks take longer than this is waiting for another process. */
const BLOCKED_MS = 50;

export interface Terms {
  locks: Locks;
  /** How long the server may take to answer BEGIN. */
  greetingMs: number;
  /** How long to wait for the locks at the start, and for those of rows later. */
  lockMs: number;
  patienceMs: number;
  /** What a write is called while it holds locks. */
  writer(): string;
  onBlocked(blocked: boolean): void;
}

export interface Opened extends SchemaState {
  /** The database's clock when BEGIN arrived, and when the locks were held. */
  started: number;
  now: number;
  /** A schema that is dropped and made again has another identity. */
  identity: number;
  pid: number;
}

const milliseconds = (time: string): string => `(extract(epoch FROM ${time}) * 1000)::bigint`;
/** To the server, 0 means no limit. */
const lockTimeout = (ms: number): string => `SET LOCAL lock_timeout = ${Math.max(1, Math.ceil(ms))}`;

export const OPENING = `SELECT ${milliseconds('now()')} AS started, ${milliseconds('clock_timestamp()')} AS now,
  to_regclass('migrations')::oid AS identity, pg_backend_pid() AS pid, schema.*
  FROM (${SCHEMA_STATE}) AS schema`;

/** BEGIN is a message of its own and is answered at once, which tells a wait for a lock from a silent server. */
export function begin(connection: PgSession, pipeline: Pipeline, terms: Terms): Promise<unknown> {
  const reads = terms.locks === 'none';
  const start = [
    `BEGIN ISOLATION LEVEL ${reads ? 'REPEATABLE READ READ ONLY' : 'READ COMMITTED'}`,
    `SET LOCAL search_path = ${SCHEMA}`,
    `SET LOCAL idle_in_transaction_session_timeout = ${FROZEN_MS}`,
    lockTimeout(terms.lockMs),
  ];
  const begun = pipeline.add(connection.script(start.join('; '), terms.greetingMs));
  if (reads) return begun;
  void pipeline.query("SELECT set_config('application_name', $1, true)", [terms.writer()]);
  const locked = pipeline.add(
    connection.script([...lockStatements(terms.locks), lockTimeout(terms.patienceMs)].join('; ')),
  );
  void begun
    .then(() => {
      const timer = setTimeout(() => terms.onBlocked(true), BLOCKED_MS);
      return locked.finally(() => clearTimeout(timer));
    })
    .then(
      () => terms.onBlocked(false),
      () => {},
    );
  return locked;
}
