/** The first half of our advisory locks' keys. The second is a room's key, or 0 for the whole store. */
export const LOCKS = 0x616d7367;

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

/** Rooms are locked in order, so that two writers cannot each wait for the other. */
export function lockStatements(locks: Locks): string[] {
  if (locks === 'none') return [];
  if (locks === 'all') return [`SELECT pg_advisory_xact_lock(${LOCKS}, 0)`];
  return [
    `SELECT pg_advisory_xact_lock_shared(${LOCKS}, 0)`,
    ...locks.toSorted((a, b) => a - b).map((room) => `SELECT pg_advisory_xact_lock(${LOCKS}, ${room})`),
  ];
}

export function checkLocked(locks: Locks, rooms: number[]): void {
  if (!Array.isArray(locks)) return;
  if (rooms.length === 0) throw new OutOfScope('all');
  if (rooms.some((room) => !locks.includes(room))) throw new OutOfScope([...new Set([...locks, ...rooms])]);
}
