// What the person sees of a room. Looking creates no room, and changes nothing for its agents.

import { sleep } from '../../base/clock.js';
import type { Message } from '../../store/message.js';
import type { ChatRoom } from '../../store/rooms.js';
import { lookAround } from '../agents/presence.js';
import {
  findSplit,
  type NamedOverlap,
  namedOverlaps,
  type OpenQuestion,
  questionsIn,
  type RosterEntry,
  roster,
  type Split,
} from '../agents/roster.js';
import type { Context } from '../config/context.js';
import { select } from '../messages/reading.js';
import { changes } from '../rooms/changes.js';
import type { Place } from '../rooms/places.js';
import { findRoom, roomByIdPrefix } from '../rooms/rooms.js';
import { catchUp } from '../upkeep/housekeeping.js';

/** A room by its directory, or by the start of its id. */
export type RoomChoice = Place | string;

export async function viewRoom({ store }: Context, choice: RoomChoice): Promise<ChatRoom | undefined> {
  await catchUp(store);
  return store.read((tx) => (typeof choice === 'string' ? roomByIdPrefix(tx, choice) : findRoom(tx, choice)));
}

export async function viewAgents(
  context: Context,
  place: Place,
): Promise<{ agents: RosterEntry[]; questions: OpenQuestion[]; overlaps: NamedOverlap[]; split: Split | undefined }> {
  await catchUp(context.store);
  return context.store.write(async (tx) => {
    const room = await findRoom(tx, place);
    const present = room ? await lookAround(tx, room.key) : [];
    return {
      agents: room ? await roster(tx, room.key) : [],
      questions: room ? await questionsIn(tx, room.key) : [],
      overlaps: room ? await namedOverlaps(tx, room.key, present) : [],
      split: await findSplit(tx, place, present),
    };
  });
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
