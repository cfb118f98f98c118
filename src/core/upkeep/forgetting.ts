import { getRoom } from '../../store/rooms.js';
import type { Context } from '../config/context.js';
import { messageCount } from '../rooms/rooms.js';
import { CONCEPTS } from './concepts.js';

/** Deletes a room's history, and returns how many messages that was. The room itself stays. */
export function forgetRoom({ store }: Context, key: number): Promise<number> {
  return store.write(async (tx) => {
    const room = await getRoom(tx, key);
    for (const concept of CONCEPTS) await concept.roomForgotten?.(tx, room);
    tx.changed(key);
    return messageCount(room);
  });
}
