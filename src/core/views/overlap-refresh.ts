// Idle agents start no scan, so whoever looks at the overlaps starts one.

import { steadyNow } from '../../base/clock.js';
import { scanOverlaps, takeScanTurn } from '../claims/overlaps.js';
import type { Context } from '../config/context.js';
import type { Place } from '../rooms/places.js';
import { findRoom } from '../rooms/rooms.js';
import type { NamedOverlap } from './overlaps.js';

/** How long an agent's call waits for git. */
const RECHECK_MS = 2000;
/** How often a page that stays open asks for a turn. */
const REFRESH_INTERVAL = 2000;

/** Scans for a reader, if it is time. Returns whether it did. */
export async function refreshOverlaps(context: Context, room: number): Promise<boolean> {
  try {
    if ((await takeScanTurn(context, room, true)) !== 0) return false;
    await scanOverlaps(context, room);
    return true;
  } catch {
    // With a locked store or a git that hangs, the reader still gets the last findings, and all else that it asked for.
    return false;
  }
}

export async function refreshOverlapsAt(context: Context, place: Place): Promise<void> {
  const room = await context.store.read((tx) => findRoom(tx, place));
  if (room) await refreshOverlaps(context, room.key);
}

/** For a reader that keeps looking. The function may be called at any rate, and scans in the background. */
export function overlapRefresher(context: Context): (rooms: number[]) => void {
  let next = 0;
  async function refresh(rooms: number[]): Promise<void> {
    next = Infinity;
    for (const room of new Set(rooms)) await refreshOverlaps(context, room);
    next = steadyNow() + REFRESH_INTERVAL;
  }
  return (rooms) => {
    if (steadyNow() >= next) void refresh(rooms);
  };
}

/** Looks again before an agent is shown a conflict. Returns whether that is done: a slow scan goes on in the background. */
export function recheckConflicts(context: Context, { overlaps }: { overlaps: NamedOverlap[] }): Promise<boolean> {
  const room = overlaps.find(({ conflict }) => conflict)?.room;
  if (room === undefined) return Promise.resolve(false);
  return new Promise((resolve) => {
    setTimeout(resolve, RECHECK_MS, false).unref();
    void refreshOverlaps(context, room).then(resolve);
  });
}
