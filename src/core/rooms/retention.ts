import type { Agent } from '../../store/agents.js';
import { dropBefore } from '../../store/history/appending.js';
import { setAside } from '../../store/mail.js';
import { type ChatRoom, updateRoom } from '../../store/rooms.js';
import type { Tx } from '../../store/store.js';

const DEFAULT_RETENTION = 1000;

export function retentionOf(room: ChatRoom): number {
  return Math.max(room.retention ?? DEFAULT_RETENTION, room.importRetention ?? 0);
}

/**
 * Uses the largest retention that an active agent or this process has set, or else keeps the room's.
 * A limit that an import raised stays until a setting is lowered.
 */
export async function settleRetention(
  tx: Tx,
  room: ChatRoom,
  present: Agent[],
  own: number | null | undefined,
): Promise<void> {
  const retention = Math.max(own ?? 0, ...present.map((agent) => agent.retention ?? 0));
  if (retention === 0 || retention === room.retention) return;
  const lowered = retention < (room.retention ?? 0);
  await updateRoom(tx, room.key, { retention, importRetention: lowered ? null : room.importRetention });
}

/** Raises the limit to the next thousand, so that the first messages after an import do not push it out again. */
export async function raiseRetentionToFit(tx: Tx, room: ChatRoom, count: number): Promise<void> {
  if (count < retentionOf(room)) return;
  await updateRoom(tx, room.key, { importRetention: (Math.floor(count / 1000) + 1) * 1000 });
}

export async function prune(tx: Tx, room: ChatRoom): Promise<void> {
  const firstId = room.lastId - retentionOf(room) + 1;
  if (firstId <= room.firstId) return;
  await setAside(tx, room.key, room.firstId, firstId - 1);
  await dropBefore(tx, room, firstId);
}
