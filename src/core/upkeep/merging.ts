import { join } from 'node:path';
import { isWithin } from '../../base/paths.js';
import { visible } from '../../base/text.js';
import { deleteMembers, membersOf } from '../../store/members.js';
import type { ChatRoom } from '../../store/rooms.js';
import { allRooms } from '../../store/rooms.js';
import type { Tx } from '../../store/store.js';
import type { Place } from '../rooms/places.js';
import { locate } from '../rooms/places.js';
import { messageCount, shortId } from '../rooms/rooms.js';
import { CONCEPTS } from './concepts.js';
import { dropEndedIn } from './leaving.js';

/** Whether the directory of `other` now belongs to the room of `place`. */
function leadsTo(place: Place, other: ChatRoom): boolean {
  if (!isWithin(place.path, other.path)) return false;
  try {
    return locate(join(place.root, other.path.slice(place.path.length)), place.root).roomId === place.roomId;
  } catch {
    return false;
  }
}

/**
 * Moves into `room` the agents of the rooms whose directories now lead to it, and returns a remark on each.
 * A room that was emptied before is named again only with `always`.
 */
export async function absorbReplacedRooms(tx: Tx, room: ChatRoom, place: Place, always = false): Promise<string[]> {
  const replaced = (await allRooms(tx)).filter(
    (other) => other.key !== room.key && other.machine === tx.machine && leadsTo(place, other),
  );
  const remarks: string[] = [];
  for (const from of replaced) {
    tx.lock();
    await dropEndedIn(tx, from.key);
    await dropEndedIn(tx, room.key);
    if (always || (await membersOf(tx, from.key)).length > 0) {
      remarks.push(
        `This room replaces the room of ${visible(from.path)}, whose agents are now here. To read its ${messageCount(from)} message(s): agent-messaging tail --room ${shortId(from)}`,
      );
    }
    for (const concept of CONCEPTS) await concept.roomsMerged?.(tx, { from, into: room, root: place.root, remarks });
    await deleteMembers(tx, from.key);
    tx.changed(from.key);
  }
  return remarks;
}
