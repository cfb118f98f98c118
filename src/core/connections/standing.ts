// Finding a session's agent and room by reading alone.

import { type Agent, allAgents } from '../../store/agents.js';
import { agentsPresent, getMember } from '../../store/members.js';
import { getRoom } from '../../store/rooms.js';
import type { Tx } from '../../store/store.js';
import { currentPlace, hasMoved } from '../agents/following.js';
import { matchSession } from '../agents/matching.js';
import { hasEnded, livingIn } from '../agents/presence.js';
import type { Session } from '../agents/session.js';
import { lapseOf } from '../claims/lapsing.js';
import type { Settings } from '../config/settings.js';
import type { Peek, Visit } from '../connection.js';
import type { Place } from '../rooms/places.js';
import { findRoom } from '../rooms/rooms.js';
import { wasRenamed } from '../upkeep/merging.js';
import type { Route } from './entering.js';
import { newsOf } from './identity.js';

/**
 * The visit of a session for which `enter` would change nothing, as is nearly always so. `hint` is its agent as last seen,
 * which lets all be asked in one round trip. Nothing of the hint is believed without checking.
 * Unless the caller `tidies`, peers that have ended without a word are only left out.
 */
export async function readSettled(
  tx: Tx,
  session: Session,
  settings: Settings,
  start: Place,
  hint: Pick<Agent, 'key' | 'ownRoom'>,
  tidies: boolean,
): Promise<Visit | undefined> {
  const { key, ownRoom } = hint;
  if (ownRoom === null || !start.onDisk) return undefined;
  const [room, member, present] = await Promise.all([
    findRoom(tx, start),
    getMember(tx, ownRoom, key),
    agentsPresent(tx, ownRoom),
  ]);
  const agent = present.find((one) => one.key === key);
  if (!agent || !member || room?.key !== ownRoom || agent.ownRoom !== ownRoom) return undefined;
  const place = currentPlace(start, member, session.cwd);
  const living = present.filter((one) => !hasEnded(one, tx.now));
  const isSettled =
    matchSession([agent], session) !== undefined &&
    newsOf(agent, session, settings) === undefined &&
    lapseOf(agent, tx.now) === undefined &&
    !hasMoved(member, agent, place) &&
    !(start.marker && (room.id !== start.roomId || wasRenamed(tx, room, start))) &&
    living.includes(agent) &&
    (!tidies || living.length === present.length);
  return isSettled ? { agent, place, room, present: living, member } : undefined;
}

/** As much as can be known when the store cannot be written, and so `enter` cannot run. */
export async function readUnsettled(tx: Tx, session: Session, { own, named }: Route): Promise<Peek> {
  const [agents, found] = await Promise.all([allAgents(tx), findRoom(tx, named.place)]);
  const agent = matchSession(agents, session)?.agent;
  const room =
    found ?? (named === own && !own.place.onDisk && agent?.ownRoom ? await getRoom(tx, agent.ownRoom) : undefined);
  const [member, present] = await Promise.all([
    room && agent && getMember(tx, room.key, agent.key),
    room ? livingIn(tx, room.key) : [],
  ]);
  return { agent, room, present, place: named === own ? currentPlace(own.place, member, session.cwd) : named.place };
}
