// What happens at the start of each visit by a local session.

import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { realPath } from '../../base/paths.js';
import { type Agent, updateAgent } from '../../store/agents.js';
import { agentsPresent, getMember, type Member } from '../../store/members.js';
import { getRoom } from '../../store/rooms.js';
import type { Tx } from '../../store/store.js';
import { currentPlace, hasMoved } from '../agents/following.js';
import { join, setLocation } from '../agents/presence.js';
import type { Session } from '../agents/session.js';
import { type Opening, openPreparedRoom } from '../archive/opening.js';
import { placeAt, type Settings } from '../config/settings.js';
import type { Look, Visit } from '../connection.js';
import type { Arrival } from '../guard/leftovers.js';
import type { Place } from '../rooms/places.js';
import { findRoom } from '../rooms/rooms.js';
import { dropEnded, dropEndedIn, setOwnRoom } from '../upkeep/leaving.js';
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
  /** The place that the session started in, or what stands for it if that is gone. */
  start: Place;
  remarks: string[];
}

interface Entry {
  tx: Tx;
  agent: Agent;
  settings: Settings;
  remarks: string[];
}

type InRoom = Pick<Visit, 'room' | 'present'>;

async function enterRoom(
  { tx, agent, settings, remarks }: Entry,
  opening: Opening,
): Promise<InRoom & { member: Member }> {
  const { place } = opening;
  const room = await followRenamedFolder(tx, await openPreparedRoom(tx, opening, settings, remarks), place, settings);
  const standing = async (): Promise<[Member | undefined, Agent[]]> => {
    const [member, present] = await Promise.all([getMember(tx, room.key, agent.key), agentsPresent(tx, room.key)]);
    return [member, await dropEnded(tx, present)];
  };
  let [member, present] = await standing();
  const absorbed = member?.present ? [] : await absorbReplacedRooms(tx, room, place, settings);
  remarks.push(...absorbed);
  if (absorbed.length > 0) [member, present] = await standing();
  if (member?.present) return { room, member, present };
  return { room, member: await join(tx, room, agent, place, member, present), present: [...present, agent] };
}

/**
 * The session's directory is gone: renamed, or a worktree that was removed. Another directory may lead to the same room:
 * where it last worked, where it is now, or the room's own folder.
 */
async function findAgain({ tx, agent, settings }: Entry, session: Session, member: Member): Promise<Place | undefined> {
  const { path } = await getRoom(tx, member.room);
  // A process's own directory follows a rename.
  for (const directory of [agent.directory, member.directory, session.cwd, realPath('.'), path]) {
    if (directory === undefined || !isAbsolute(directory) || !existsSync(directory)) continue;
    const place = placeAt(settings, directory);
    if ((await findRoom(tx, place))?.key !== member.room) continue;
    await updateAgent(tx, agent, { directory: place.directory });
    return place;
  }
  return undefined;
}

/** A worktree whose repository was moved leads nowhere until `git worktree repair`. */
const isCutOff = ({ checkout }: Place): boolean => checkout !== undefined && !existsSync(checkout.gitDir);

async function enterOwnRoom(
  entry: Entry,
  session: Session,
  own: Opening,
): Promise<InRoom & Pick<Entered, 'place' | 'start'>> {
  const { tx, agent, remarks } = entry;
  const last = agent.ownRoom === null ? undefined : await getMember(tx, agent.ownRoom, agent.key);
  const start = last && !own.place.onDisk ? await findAgain(entry, session, last) : own.place;
  if (last && (!start || isCutOff(start))) {
    tx.lock(last.room);
    return {
      room: await getRoom(tx, last.room),
      place: own.place,
      start: own.place,
      present: await dropEndedIn(tx, last.room),
    };
  }
  const place = currentPlace(start ?? own.place, last, session.cwd);
  const { room, member, present } = await enterRoom(entry, { ...own, place });
  if (room.key !== agent.ownRoom) remarks.push(...(await setOwnRoom(tx, agent, member)));
  if (hasMoved(member, agent, place)) await setLocation(tx, member, agent.account, place);
  return { room, place, present, start: start ?? own.place };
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
  const common = { agent, ownRoom: home.room.key, start: home.start, remarks: entry.remarks };
  if (named === own) return { ...common, ...home };
  const wanted = create || named.roomFile !== undefined || (await findRoom(tx, named.place)) !== undefined;
  const { room, present } = wanted ? await enterRoom(entry, named) : { room: undefined, present: [] };
  return { ...common, room, present, place: named.place };
}

/** Set if this visit was the agent's first in its session. */
export function arrivalOf({ agent, ownRoom, start }: Entered): Arrival | undefined {
  return agent.ownRoom === null ? { agent, room: ownRoom, place: start } : undefined;
}
