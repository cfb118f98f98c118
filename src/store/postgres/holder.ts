// A writer names its process in application_name for the length of its transaction, so that those who wait can name it.
import { sha256 } from '../../base/hash.js';
import { isSuspended, type ProcessRef, processRef, thisProcess } from '../../base/processes.js';
import { excerpt } from '../../base/text.js';
import type { LockHolder } from '../queue.js';
import { LOCKS, type Locks } from './locks.js';
import type { PgSession } from './pg-session.js';

/** The name may have 63 bytes, which is too few for a whole reference. */
const digest = (ref: ProcessRef): string => sha256(ref).slice(0, 8);

export function writerName(machine: string): string {
  return `agent-messaging ${process.pid} ${digest(thisProcess())} ${machine}`.replace(/[^ -~]/g, '?').slice(0, 63);
}

function holderNamed(name: string): LockHolder[] {
  const [, number, ref, machine = ''] = /^agent-messaging (\d{1,9}) (\w+) (.*)/.exec(name) ?? [];
  if (!number) return [];
  const pid = Number(number);
  const isHere = ref === digest(processRef(pid));
  return [isHere ? { pid, suspended: isSuspended(pid) } : { pid, machine: excerpt(machine, 63), suspended: false }];
}

/** Who most likely keeps a write from these locks: a suspended process, or else the oldest writer in its way. */
export async function findHolder(connection: PgSession, locks: Locks): Promise<LockHolder | undefined> {
  const rows = await connection.query<{ name: string; room: number; exclusive: boolean }>(
    `SELECT application_name AS name, objid::bigint AS room, mode = 'ExclusiveLock' AS exclusive
      FROM pg_locks JOIN pg_stat_activity USING (pid)
      WHERE locktype = 'advisory' AND classid = ${LOCKS} AND granted AND datname = current_database()
      ORDER BY xact_start`,
    [],
  );
  const inTheWay = rows.filter(
    ({ room, exclusive }) => !Array.isArray(locks) || (exclusive && (room === 0 || locks.includes(room))),
  );
  // With none in its way, it was queued behind a write that wants the whole store, and so waits for any of them.
  const holders = (inTheWay.length > 0 ? inTheWay : rows).flatMap(({ name }) => holderNamed(name));
  return holders.find(({ suspended }) => suspended) ?? holders[0];
}
