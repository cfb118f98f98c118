import { groupBy } from '../../base/lists.js';
import { quoted } from '../../base/text.js';
import { type Agent, type Ending, updateAgent } from '../../store/agents.js';
import { agentsPresent, getMember, type Member, membershipsOf, updateMember } from '../../store/members.js';
import { addNote } from '../../store/notes.js';
import type { Tx } from '../../store/store.js';
import { activeAgentOf } from '../agents/matching.js';
import { endingOf, hasEnded, livingIn, timeOfLeaving } from '../agents/presence.js';
import type { Session } from '../agents/session.js';
import type { Context } from '../config/context.js';
import { handOnLeftovers } from '../guard/leftovers.js';
import { postNotices } from '../messages/posting.js';
import { MARKER_FILE } from '../rooms/places.js';
import { rootOfCheckout } from '../rooms/scope.js';
import { CONCEPTS } from './concepts.js';

/** The notices of one room are posted together, so that many leaving at once cost no more round trips than one. */
async function leaveRooms(tx: Tx, leaving: { agent: Agent; member: Member }[]): Promise<void> {
  const present = leaving.filter(({ member }) => member.present);
  for (const { agent, member } of present) {
    await updateMember(tx, member, { present: 0 });
    for (const concept of CONCEPTS) await concept.agentLeft?.(tx, member.room, agent);
  }
  for (const [room, group] of groupBy(present, ({ member }) => member.room))
    await postNotices(tx, room, ...group.map(({ agent }) => `${agent.name} has left the chat`));
}

/** Without `ending`, the agents are ones that `hasEnded`. */
export async function leave(tx: Tx, agents: Agent[], ending?: Ending): Promise<void> {
  if (agents.length === 0) return;
  tx.lock();
  const memberships = await Promise.all(agents.map(({ key }) => membershipsOf(tx, key)));
  await Promise.all(
    agents.map(async (agent, index) => {
      const own = memberships[index]?.find(({ room, present }) => room === agent.ownRoom && present);
      if (own)
        await Promise.all(CONCEPTS.map((concept) => concept.sessionEnded?.(tx, agent, own, ending ?? endingOf(agent))));
    }),
  );
  for (const agent of agents)
    await updateAgent(tx, agent, {
      leftAt: timeOfLeaving(agent, tx.now) ?? tx.now,
      ending: ending ?? endingOf(agent),
      ownRoom: null,
    });
  await leaveRooms(
    tx,
    agents.flatMap((agent, index) => (memberships[index] ?? []).map((member) => ({ agent, member }))),
  );
}

/**
 * Makes `member`'s room the agent's own. If a marker or the setting `rooms` gave it another before, it leaves that one,
 * and both sides are told. Returns the remark for the agent.
 */
export async function setOwnRoom(tx: Tx, agent: Agent, member: Member): Promise<string[]> {
  await updateAgent(tx, agent, { ownRoom: member.room });
  for (const concept of CONCEPTS) await concept.agentJoined?.(tx, member.room, agent);
  const old = agent.ownRoom === null ? undefined : await getMember(tx, agent.ownRoom, agent.key);
  if (!old?.present) return [];
  tx.lock();
  for (const concept of CONCEPTS) await concept.agentChangedRoom?.(tx, old, member);
  await leaveRooms(tx, [{ agent, member: old }]);
  // Its mail there stays, and is announced with this directory, which must still lead to that room.
  const directory = rootOfCheckout(old.checkout);
  await updateMember(tx, old, { directory });
  const why = `${MARKER_FILE} or the setting "rooms" has changed`;
  const reach = (path: string): string => `with project_path ${quoted(path)}`;
  for (const peer of await livingIn(tx, old.room))
    await addNote(
      tx,
      old.room,
      peer.key,
      `${agent.name} is now in another room, because ${why}. Reach it ${reach(member.directory)}.`,
    );
  return [
    `You are now in another room, because ${why}. Your claims came along. Reach the earlier room ${reach(directory)}.`,
  ];
}

/** Makes those leave whose sessions ended without a word, and returns the others. */
export async function dropEnded<T extends Agent>(tx: Tx, agents: T[]): Promise<T[]> {
  const ended = agents.filter((agent) => hasEnded(agent, tx.now));
  await leave(tx, ended);
  return agents.filter((agent) => !ended.includes(agent));
}

/** `dropEnded` for one room. Returns its active agents, in order of joining. */
export async function dropEndedIn(tx: Tx, room: number): Promise<Agent[]> {
  return dropEnded(tx, await agentsPresent(tx, room));
}

export async function isKept(tx: Tx, agent: Agent): Promise<boolean> {
  return (await Promise.all(CONCEPTS.map((concept) => concept.keepsAgent?.(tx, agent)))).includes(true);
}

export async function endSession(context: Context, session: Session): Promise<void> {
  await context.store.write(async (tx) => {
    const agent = await activeAgentOf(tx, session);
    if (agent && agent.sessionId === session.id) await leave(tx, [agent], 'ended');
  });
  await handOnLeftovers(context);
}
