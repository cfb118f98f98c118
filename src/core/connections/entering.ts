// What happens at the start of each visit by a local session.

import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { realPath } from '../../base/paths.js';
import type { Agent } from '../../store/agents.js';
import type { Member } from '../../store/members.js';
import { getMember } from '../../store/members.js';
import type { ChatRoom } from '../../store/rooms.js';
import { getRoom } from '../../store/rooms.js';
import type { Tx } from '../../store/store.js';
import { currentPlace, hasMoved } from '../agents/following.js';
import { join, setLocation } from '../agents/presence.js';
import type { Session } from '../agents/session.js';
import type { Opening } from '../archive/opening.js';
import { openPreparedRoom } from '../archive/opening.js';
import type { Settings } from '../config/settings.js';
import { placeAt } from '../config/settings.js';
import type { Look } from '../connection.js';
import type { Place } from '../rooms/places.js';
import { findRoom } from '../rooms/rooms.js';
import { dropEndedIn, setOwnRoom } from '../upkeep/leaving.js';
import { absorbReplacedRooms, followRenamedFolder } from '../upkeep/merging.js';
import { identify } from './identity.js';

/** The rooms that a visit is for: the session's own, and the one that the call names, which may be the same. */
export interface Route {
  own: Opening;
  named: Opening;
  create: boolean;
}

export interface Entered extends Look {
  ownRoom: number;
  remarks: string[];
}

interface Entry {
  tx: Tx;
  agent: Agent;
  settings: Settings;
  remarks: string[];
}

async function enterRoom(
  { tx, agent, settings, remarks }: Entry,
  opening: Opening,
): Promise<{ room: ChatRoom; member: Member }> {
  const { place } = opening;
  const room = await followRenamedFolder(tx, await openPreparedRoom(tx, opening, settings, remarks), place, settings);
  const known = await getMember(tx, room.key, agent.key);
  if (known?.present) return { room, member: known };
  await dropEndedIn(tx, room.key);
  remarks.push(...(await absorbReplacedRooms(tx, room, place, settings)));
  const absorbed = await getMember(tx, room.key, agent.key);
  return { room, member: absorbed?.present ? absorbed : await join(tx, room, agent, place) };
}

/** The session's directory is gone: renamed, or a worktree that was removed. Where the session is now may lead to the same room. */
async function findAgain({ tx, agent, settings }: Entry, session: Session): Promise<Place | undefined> {
  // A process's own directory follows a rename.
  for (const directory of [agent.directory, session.cwd, realPath('.')]) {
    if (directory === undefined || !isAbsolute(directory) || !existsSync(directory)) continue;
    const place = placeAt(settings, directory);
    if ((await findRoom(tx, place))?.key === agent.ownRoom) return place;
  }
  return undefined;
}

async function enterOwnRoom(entry: Entry, session: Session, own: Opening): Promise<{ room: ChatRoom; place: Place }> {
  const { tx, agent, remarks } = entry;
  let opening = own;
  if (!own.place.onDisk && agent.ownRoom !== null) {
    const found = await findAgain(entry, session);
    if (!found) {
      tx.lock(agent.ownRoom);
      return { room: await getRoom(tx, agent.ownRoom), place: own.place };
    }
    opening = { place: found };
  }
  const { room, member } = await enterRoom(entry, opening);
  if (room.key !== agent.ownRoom) remarks.push(...(await setOwnRoom(tx, agent, member)));
  const place = currentPlace(opening.place, member, session.cwd);
  if (hasMoved(member, agent, place)) await setLocation(tx, member, agent.account, place);
  return { room, place };
}

export async function enter(
  tx: Tx,
  session: Session,
  settings: Settings,
  { own, named, create }: Route,
): Promise<Entered> {
  const { agent, remark } = await identify(tx, session, settings);
  const entry: Entry = { tx, agent, settings, remarks: remark ? [remark] : [] };
  const home = await enterOwnRoom(entry, session, own);
  let { room, place }: Pick<Look, 'room' | 'place'> = home;
  if (named !== own) {
    const wanted = create || named.roomFile !== undefined || (await findRoom(tx, named.place)) !== undefined;
    room = wanted ? (await enterRoom(entry, named)).room : undefined;
    place = named.place;
  }
  const present = room ? await dropEndedIn(tx, room.key) : [];
  return { agent, place, room, present, ownRoom: home.room.key, remarks: entry.remarks };
}
