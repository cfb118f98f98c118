import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { isWithin, realPath } from '../../base/paths.js';
import { visible } from '../../base/text.js';
import { getAgent, updateAgent } from '../../store/agents.js';
import { deleteMembers, membersOf } from '../../store/members.js';
import { allRooms, type ChatRoom, updateRoom } from '../../store/rooms.js';
import type { Tx } from '../../store/store.js';
import { moveSummaries } from '../../store/summaries.js';
import { setLocation } from '../agents/presence.js';
import { accountOf } from '../config/context.js';
import { placeAt, type Settings } from '../config/settings.js';
import type { Merge } from '../lifecycle.js';
import type { Place } from '../rooms/places.js';
import { messageCount, shortId } from '../rooms/rooms.js';
import { checkoutId } from '../rooms/scope.js';
import { CONCEPTS } from './concepts.js';
import { dropEndedIn } from './leaving.js';

/** Whether the directory of `other` now belongs to the room of `place`. */
function leadsTo(place: Place, other: ChatRoom, locateIn: Merge['locateIn']): boolean {
  // A store may hold a room for a Jujutsu workspace, which belongs to its repository's room.
  const top = [place.root.normalize(), place.path].find((path) => isWithin(path, other.path));
  try {
    return top !== undefined && locateIn(join(place.root, other.path.slice(top.length))).roomId === place.roomId;
  } catch {
    return false;
  }
}

/**
 * Moves into `room` the agents of the rooms whose directories now lead to it, and returns a remark on each.
 * A room that was emptied before is named again only with `always`.
 */
export async function absorbReplacedRooms(
  tx: Tx,
  room: ChatRoom,
  place: Place,
  settings: Settings,
  always = false,
): Promise<string[]> {
  if (!place.wide && place.path === place.root.normalize()) return [];
  const locateIn = (directory: string): Place => placeAt(settings, directory);
  const replaced = (await allRooms(tx)).filter(
    (other) => other.key !== room.key && other.machine === tx.machine && leadsTo(place, other, locateIn),
  );
  const remarks: string[] = [];
  const members = await Promise.all(replaced.map(({ key }) => membersOf(tx, key)));
  for (const from of replaced.filter((_, index) => always || members[index]?.length)) {
    tx.lock();
    await dropEndedIn(tx, from.key);
    await dropEndedIn(tx, room.key);
    remarks.push(
      `This room replaces the room of ${visible(from.path)}, whose agents are now here. To read its ${messageCount(from)} message(s): agent-messaging tail --room ${shortId(from)}`,
    );
    const renumbered = new Map<number, number>();
    for (const concept of CONCEPTS)
      await concept.roomsMerged?.(tx, { from, into: room, root: place.root, locateIn, remarks, renumbered });
    await deleteMembers(tx, from.key);
    tx.changed(from.key);
  }
  return remarks;
}

/** A marker has led to a room whose own folder is gone: the project was renamed or moved. Its agents and claims go along. */
export async function followRenamedFolder(tx: Tx, room: ChatRoom, place: Place, settings: Settings): Promise<ChatRoom> {
  if (!wasRenamed(tx, room, place)) return room;
  tx.lock();
  await updateRoom(tx, room.key, { path: place.path });
  if (place.checkout) {
    const { mainTop } = place.checkout;
    const oldTop = resolve(room.path, relative(place.path, mainTop));
    await moveSummaries(tx, checkoutId(accountOf(settings), oldTop), checkoutId(accountOf(settings), mainTop));
  }
  const renamed = (path: string): string | undefined =>
    isWithin(room.path, path.normalize())
      ? realPath(join(place.path, relative(room.path, path.normalize())))
      : undefined;
  for (const member of await membersOf(tx, room.key)) {
    const agent = member.account === accountOf(settings) ? await getAgent(tx, member.agent) : undefined;
    if (!agent) continue;
    await updateAgent(tx, agent, { directory: renamed(agent.directory) ?? agent.directory });
    const directory = renamed(member.directory);
    if (directory) await setLocation(tx, member, agent.account, placeAt(settings, directory));
  }
  return { ...room, path: place.path };
}

export function wasRenamed(tx: Tx, room: ChatRoom, place: Place): boolean {
  return (
    place.marker !== undefined &&
    room.path !== place.path &&
    room.machine === tx.machine &&
    !existsSync(realPath(room.path))
  );
}
