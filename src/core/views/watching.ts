// What the person sees of a room. Looking creates no room, and changes nothing for its agents.

import { sleep } from '../../base/clock.js';
import type { Message } from '../../store/message.js';
import type { ChatRoom } from '../../store/rooms.js';
import type { Context } from '../config/context.js';
import { select } from '../messages/reading.js';
import { changes } from '../rooms/changes.js';
import type { Place } from '../rooms/places.js';
import { findRoom, roomByIdPrefix } from '../rooms/rooms.js';
import { tidyIfStale } from '../upkeep/housekeeping.js';

/** A room by its directory, or by the start of its id. */
export type RoomChoice = Place | string;

export async function viewRoom({ store }: Context, choice: RoomChoice): Promise<ChatRoom | undefined> {
  await tidyIfStale(store);
  return store.read((tx) => (typeof choice === 'string' ? roomByIdPrefix(tx, choice) : findRoom(tx, choice)));
}

const ROOM_POLL_MS = 250;

/** Every message after `last`, in batches, for ever. The room need not exist yet, and `init` may replace it. */
export async function* follow(
  context: Context,
  choice: () => RoomChoice,
  last: { room: number | undefined; id: number },
): AsyncGenerator<{ room: number; messages: Message[] }> {
  let { room: key, id: after } = last;
  for (;;) {
    const room = await viewRoom(context, choice());
    if (!room) {
      await sleep(ROOM_POLL_MS);
      continue;
    }
    if (room.key !== key) [key, after] = [room.key, 0];
    for await (const _ of changes(context.store, room.key)) {
      if ((await viewRoom(context, choice()))?.key !== room.key) break;
      const { messages } = await select(context.store, room.key, { after, from: 'oldest' }, Infinity);
      after = messages.at(-1)?.id ?? after;
      if (messages.length > 0) yield { room: room.key, messages };
    }
  }
}

/** Unlike `viewRoom`, this writes nothing, not even the leave notices of agents that died. */
export function hasRoomAt({ store }: Context, place: Place): Promise<boolean> {
  return store.read(async (tx) => (await findRoom(tx, place)) !== undefined);
}

/** Throws unless the store can be read. */
export function pingStore({ store }: Context): Promise<void> {
  return store.read(async () => {});
}
