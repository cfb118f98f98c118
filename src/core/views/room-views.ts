// What the person sees of a room. Looking creates no room, and changes nothing for its agents.

import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { sleep } from '../../base/clock.js';
import { realPath } from '../../base/paths.js';
import type { Message } from '../../store/history/message.js';
import { type Pin, pinsIn } from '../../store/pins.js';
import { allRooms, type ChatRoom } from '../../store/rooms.js';
import { pinStore } from '../../store/store.js';
import { livingIn } from '../agents/presence.js';
import { findSplit, type Split } from '../agents/split.js';
import type { Context } from '../config/context.js';
import { select } from '../messages/selecting.js';
import { changes } from '../rooms/changes.js';
import type { Place } from '../rooms/places.js';
import { findRoom, roomByIdPrefix } from '../rooms/rooms.js';
import { type ListedTask, listBoard, readBoard } from '../tasks/board.js';
import { tidyIfStale } from '../upkeep/housekeeping.js';

/** A room by its directory, or by the start of its id. */
export type RoomChoice = Place | string;

export async function viewRoom(context: Context, choice: RoomChoice): Promise<ChatRoom | undefined> {
  await tidyIfStale(context);
  return context.store.read((tx) => (typeof choice === 'string' ? roomByIdPrefix(tx, choice) : findRoom(tx, choice)));
}

const ROOM_POLL_MS = 250;

/** Every message after `last`, in batches, for ever. The room need not exist yet, and `init` may replace it. */
export async function* follow(
  context: Context,
  choice: () => RoomChoice,
  last: { room: number | undefined; id: number },
): AsyncGenerator<{ room: number; messages: Message[] }> {
  let { room: key, id: after } = last;
  let { epoch } = context.store;
  for (;;) {
    const room = await viewRoom(context, choice());
    if (!room) {
      await sleep(ROOM_POLL_MS);
      continue;
    }
    if (room.key !== key || context.store.epoch !== epoch) [key, after, epoch] = [room.key, 0, context.store.epoch];
    const store = pinStore(context.store);
    for await (const _ of changes(store, room.key)) {
      if ((await viewRoom(context, choice()))?.key !== room.key || context.store.epoch !== epoch) break;
      const { messages } = await select(store, room.key, { after, from: 'oldest' }, Infinity);
      after = messages.at(-1)?.id ?? after;
      if (messages.length > 0) yield { room: room.key, messages };
    }
  }
}

export interface Neighbourhood {
  hasRoom: boolean;
  split: Split | undefined;
  /** The paths of rooms that lay beside this directory, and are gone. One may have been renamed to it. */
  vanished: string[];
}

/** Unlike `viewRoom`, this writes nothing, not even the leave notices of agents that died. */
export function viewNeighbourhood({ store }: Context, place: Place): Promise<Neighbourhood> {
  return store.read(async (tx) => {
    const room = await findRoom(tx, place);
    const isSibling = (path: string): boolean =>
      dirname(path) === dirname(place.path) || basename(path) === basename(place.path);
    const vanished = (await allRooms(tx)).filter(
      (other) =>
        other.key !== room?.key &&
        other.machine === tx.machine &&
        isSibling(other.path) &&
        other.createdAt <= (room?.createdAt ?? Infinity) &&
        !existsSync(realPath(other.path)),
    );
    return {
      hasRoom: room !== undefined,
      split: await findSplit(tx, place, room ? await livingIn(tx, room.key) : []),
      vanished: vanished.map(({ path }) => path),
    };
  });
}

/** Throws unless the store can be read. */
export function pingStore({ store }: Context): Promise<void> {
  return store.read(async () => {});
}

// A room's tasks and pins, for the person.

export async function viewTasks({ store }: Context, room: ChatRoom, place?: Place): Promise<ListedTask[]> {
  return listBoard(await store.read((tx) => readBoard(tx, room, place)));
}

export function viewPins({ store }: Context, room: ChatRoom): Promise<Pin[]> {
  return store.read((tx) => pinsIn(tx, room.key));
}
