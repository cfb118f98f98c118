/** The first half of our advisory locks' keys. The second is a room's key, or 0 for the whole store. */
const LOCKS = 0x616d7367;
/** A schema that is dropped and made again has another identity. */
const NOW = `SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint AS now, to_regclass('migrations')::oid AS identity`;

/** A write has touched more than it had locked. It is run again with the locks that it needs. */
export class OutOfScope extends Error {
  readonly needed: Locks;

  constructor(needed: Locks) {
    super();
    this.needed = needed;
  }
}

/** `all` excludes every other write; a list of rooms only those to the same rooms. */
export type Locks = 'none' | 'all' | number[];

/** The statements that open a transaction. The last gives the database's time. */
export function begin(locks: Locks): string {
  if (locks === 'none') return `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; ${NOW}`;
  const taken =
    locks === 'all'
      ? [`pg_advisory_xact_lock(${LOCKS}, 0)`]
      : [
          `pg_advisory_xact_lock_shared(${LOCKS}, 0)`,
          ...locks.toSorted((a, b) => a - b).map((room) => `pg_advisory_xact_lock(${LOCKS}, ${room})`),
        ];
  return ['BEGIN ISOLATION LEVEL READ COMMITTED', ...taken.map((lock) => `SELECT ${lock}`), NOW].join('; ');
}

export function checkLocked(locks: Locks, rooms: number[]): void {
  if (!Array.isArray(locks)) return;
  if (rooms.length === 0) throw new OutOfScope('all');
  if (rooms.some((room) => !locks.includes(room))) throw new OutOfScope([...new Set([...locks, ...rooms])]);
}
