import { HOUR, MINUTE } from '../../base/clock.js';
import { isOnlyPid, isRunning } from '../../base/processes.js';
import { currentBranch } from '../../git/checkout.js';
import { type Agent, type Ending, updateAgent } from '../../store/agents.js';
import { setCheckoutOfClaims } from '../../store/claims.js';
import {
  agentsPresent,
  getMember,
  insertMember,
  type Member,
  membershipsOf,
  updateMember,
} from '../../store/members.js';
import { type ChatRoom, getRoom } from '../../store/rooms.js';
import type { Tx } from '../../store/store.js';
import { isTokenAccount } from '../config/context.js';
import { caughtUp } from '../messages/chatter.js';
import { postNotices } from '../messages/posting.js';
import type { Place } from '../rooms/places.js';
import { settleRetention } from '../rooms/retention.js';
import { checkoutId, repositoryId } from '../rooms/scope.js';
import { hasNoServer, livesWithHost } from './session.js';
import { isDueForWake, ringBell } from './wakes.js';

/** How often a server shows that it runs, for those who cannot check its process. */
export const BEAT_INTERVAL = 30_000;
const SILENCE_LIMIT = 2 * MINUTE;
const IDLE_LIMIT = HOUR;

export function hasEnded(agent: Agent, now: number): boolean {
  const withHost = livesWithHost(agent);
  if (agent.shared && !withHost && now - agent.actedAt > IDLE_LIMIT) return true;
  const process = withHost ? agent.host : (agent.server ?? (agent.shared ? null : agent.host));
  if (process === null) return now - agent.actedAt > IDLE_LIMIT;
  // The pid may be another program's by now, so without a server to vouch for it the agent must show signs of life.
  if (isOnlyPid(process) && hasNoServer(agent) && now - agent.beatAt > (agent.server ? SILENCE_LIMIT : IDLE_LIMIT))
    return true;
  return !(isRunning(process) ?? now - agent.beatAt <= SILENCE_LIMIT);
}

export const isActive = (agent: Agent, now: number): boolean => agent.leftAt === null && !hasEnded(agent, now);

/** How the session of an agent that `hasEnded` came to its end. */
export function endingOf(agent: Agent): Ending {
  if (agent.farewell) return 'ended';
  return [agent.host, agent.server].some((process) => process !== null && isRunning(process) === false)
    ? 'killed'
    : 'silent';
}

/** When an agent left. For one that has died unnoticed, that is when its next beat was due. Null while it is active. */
export function timeOfLeaving(agent: Agent, now: number): number | null {
  return agent.leftAt ?? (hasEnded(agent, now) ? Math.min(now, agent.beatAt + BEAT_INTERVAL) : null);
}

/** The room's active agents, in order of joining. It only reads, so it posts no notice for those who have ended. */
export async function livingIn(tx: Tx, room: number): Promise<Agent[]> {
  return (await agentsPresent(tx, room)).filter((agent) => !hasEnded(agent, tx.now));
}

/** Whether a member works in a repository that git can be asked about from this machine. */
export function isOnThisDisk(tx: Tx, { repository }: Pick<Member, 'repository'>, account: string): boolean {
  return !isTokenAccount(account) && repository?.startsWith(`${tx.machine}:`) === true;
}

type Location = Pick<Member, 'directory' | 'repository' | 'branch' | 'checkout'>;

/** Records where a member works. Its claims go along. */
export async function setLocation(tx: Tx, member: Member, account: string, place: Place): Promise<Member> {
  const location: Location = {
    directory: place.directory,
    // A token's agent stays with the repository that the token was made in.
    repository: place.remote ? member.repository : place.checkout ? repositoryId(tx, place.checkout) : null,
    branch: (place.checkout && currentBranch(place.directory)) ?? null,
    checkout: checkoutId(account, place.root),
  };
  await updateMember(tx, member, location);
  await setCheckoutOfClaims(tx, member.room, member.agent, location.checkout);
  tx.changed(member.room);
  return { ...member, ...location };
}

/** `known` is the agent's standing in the room, if it has one. `present` are the others. */
export async function join(
  tx: Tx,
  before: ChatRoom,
  agent: Agent,
  place: Place,
  known: Member | undefined,
  present: Agent[],
): Promise<Member> {
  await settleRetention(tx, before, present, agent.retention);
  const room = await postNotices(tx, before.key, `${agent.name} has joined the chat`);
  const member = known ?? (await insertAbsent(tx, room, agent, place.directory));
  // A new session knows nothing of what the earlier one was doing, and is spared the chatter that it missed.
  const fresh = member.session !== agent.session && freshStart(room, agent);
  const arrival = { ...fresh, present: 1, joinedId: room.lastId } as const;
  await updateMember(tx, member, arrival);
  return setLocation(tx, { ...member, ...arrival }, agent.account, place);
}

function freshStart(
  room: ChatRoom,
  { session }: Pick<Agent, 'session'>,
): Omit<Member, 'room' | 'agent' | 'present' | 'joinedId' | keyof Location> {
  return {
    ...caughtUp(room),
    session,
    status: null,
    heartbeatAt: null,
    parts: null,
    lease: null,
    leasedAt: 0,
    passedId: 0,
    passedChatter: 0,
  };
}

async function insertAbsent(
  tx: Tx,
  room: ChatRoom,
  agent: Pick<Agent, 'key' | 'session'>,
  directory: string,
): Promise<Member> {
  const nowhere = { directory, repository: null, branch: null, checkout: '' };
  const member: Member = {
    room: room.key,
    agent: agent.key,
    present: 0,
    joinedId: 0,
    ...nowhere,
    ...freshStart(room, agent),
  };
  await insertMember(tx, member);
  return member;
}

/** Makes an agent known in a room, so that it can get mail there, without making it present. */
export async function enrol(
  tx: Tx,
  room: number,
  agent: Pick<Agent, 'key' | 'session'>,
  directory: string,
): Promise<Member> {
  return (await getMember(tx, room, agent.key)) ?? insertAbsent(tx, await getRoom(tx, room), agent, directory);
}

/** Stores the agent's current branches, for readers that cannot look at this machine's disk. */
async function reportBranches(tx: Tx, agent: Agent): Promise<void> {
  for (const member of await membershipsOf(tx, agent.key)) {
    const branch = currentBranch(member.directory) ?? null;
    if (member.present && branch !== member.branch) await updateMember(tx, member, { branch });
  }
}

export async function recordBeat(tx: Tx, agent: Agent): Promise<void> {
  await updateAgent(tx, agent, { beatAt: tx.now });
  await reportBranches(tx, agent);
  // Rings again, in case an earlier ring was missed or came while the agent seemed busy.
  if (await isDueForWake(tx, agent)) ringBell(tx, agent);
}
