import { steadyNow } from '../../base/clock.js';
import { groupBy } from '../../base/lists.js';
import { presentEverywhere } from '../../store/members.js';
import { allRooms } from '../../store/rooms.js';
import { BOOKKEEPING_MS, tryToWrite } from '../bookkeeping.js';
import type { Context } from '../config/context.js';
import { retentionOf } from '../rooms/retention.js';
import { messageCount } from '../rooms/rooms.js';
import { tidyHome } from '../upkeep/housekeeping.js';

export interface RoomSummary {
  id: string;
  path: string;
  messages: number;
  retention: number;
  /** The names of the active agents. */
  agents: string[];
  activeAt: number;
}

/** By recent activity. */
export async function listRooms(context: Context): Promise<RoomSummary[]> {
  await tryToWrite(tidyHome(context, steadyNow() + BOOKKEEPING_MS));
  const [rooms, present] = await context.store.read((tx) => Promise.all([allRooms(tx), presentEverywhere(tx)]));
  const byRoom = groupBy(present, ({ room }) => room);
  return rooms.map((room) => ({
    id: room.id,
    path: room.path,
    messages: messageCount(room),
    retention: retentionOf(room),
    agents: byRoom.get(room.key)?.map(({ name }) => name) ?? [],
    activeAt: room.activeAt,
  }));
}
