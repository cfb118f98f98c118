import { agentsPresent } from '../../store/members.js';
import { allRooms } from '../../store/rooms.js';
import type { Context } from '../config/context.js';
import { retentionOf } from '../rooms/retention.js';
import { messageCount } from '../rooms/rooms.js';
import { tidy } from '../upkeep/housekeeping.js';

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
export function listRooms({ store }: Context): Promise<RoomSummary[]> {
  return store.write(async (tx) => {
    await tidy(tx);
    const summaries: RoomSummary[] = [];
    for (const room of await allRooms(tx)) {
      const agents = (await agentsPresent(tx, room.key)).map(({ name }) => name);
      const { id, path, activeAt } = room;
      summaries.push({ id, path, messages: messageCount(room), retention: retentionOf(room), agents, activeAt });
    }
    return summaries;
  });
}
