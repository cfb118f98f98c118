import { getRoom } from '../../store/rooms.js';
import type { Context } from '../config/context.js';
import { deleteCopiesOfRoom, roomTag } from '../guard/copies.js';
import { messageCount } from '../rooms/rooms.js';
import { CONCEPTS } from './concepts.js';

/** Deletes a room's history, tasks and pins, and this machine's copies of its agents' work, and returns how many messages that was. The room itself stays. */
export async function forgetRoom({ store, settings }: Context, key: number): Promise<number> {
  const deleted = await store.write(async (tx) => {
    const room = await getRoom(tx, key);
    for (const concept of CONCEPTS) await concept.roomForgotten?.(tx, room);
    tx.changed(key);
    return messageCount(room);
  });
  deleteCopiesOfRoom(settings.home, roomTag(store, key));
  return deleted;
}
