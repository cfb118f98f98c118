import { steadyNow } from '../../base/clock.js';
import { BOOKKEEPING_MS, tryToWrite } from '../bookkeeping.js';
import type { Context } from '../config/context.js';
import { retentionOf } from '../rooms/retention.js';
import { messageCount } from '../rooms/rooms.js';
import { tidyHome } from '../upkeep/housekeeping.js';
import { roomsWithAgents } from './overview.js';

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
  return (await context.store.read(roomsWithAgents)).map((room) => ({
    id: room.id,
    path: room.path,
    messages: messageCount(room),
    retention: retentionOf(room),
    agents: room.agents,
    activeAt: room.activeAt,
  }));
}
