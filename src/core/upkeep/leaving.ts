import type { Agent } from '../../store/agents.js';
import { updateAgent } from '../../store/agents.js';
import type { Member } from '../../store/members.js';
import { agentsPresent, getMember, membershipsOf, updateMember } from '../../store/members.js';
import type { Tx } from '../../store/store.js';
import { activeAgentOf } from '../agents/matching.js';
import { BEAT_INTERVAL, hasEnded } from '../agents/presence.js';
import type { Session } from '../agents/session.js';
import type { Context } from '../config/context.js';
import { postNotice } from '../messages/posting.js';
import { CONCEPTS } from './concepts.js';

async function leaveRoom(tx: Tx, agent: Agent, member: Member | undefined): Promise<void> {
  if (!member?.present) return;
  await updateMember(tx, member, { present: 0 });
  for (const concept of CONCEPTS) await concept.agentLeft?.(tx, member.room, agent);
  await postNotice(tx, member.room, `${agent.name} has left the chat`);
}

export async function leave(tx: Tx, agent: Agent, leftAt = tx.now): Promise<void> {
  tx.lock();
  await updateAgent(tx, agent, { leftAt, ownRoom: null });
  for (const member of await membershipsOf(tx, agent.key)) await leaveRoom(tx, agent, member);
}

/** A marker came or went, and gave the agent's directory another room. It leaves the one that it no longer reads. */
export async function setOwnRoom(tx: Tx, agent: Agent, room: number): Promise<void> {
  if (agent.ownRoom !== null) await leaveRoom(tx, agent, await getMember(tx, agent.ownRoom, agent.key));
  await updateAgent(tx, agent, { ownRoom: room });
}

/** Makes those leave whose sessions ended without a word, and returns the others. */
export async function dropEnded<T extends Agent>(tx: Tx, agents: T[]): Promise<T[]> {
  const living: T[] = [];
  for (const agent of agents) {
    if (hasEnded(agent, tx.now)) await leave(tx, agent, Math.min(tx.now, agent.beatAt + BEAT_INTERVAL));
    else living.push(agent);
  }
  return living;
}

/** `dropEnded` for one room. Returns its active agents, in order of joining. */
export async function dropEndedIn(tx: Tx, room: number): Promise<Agent[]> {
  return dropEnded(tx, await agentsPresent(tx, room));
}

export async function isKept(tx: Tx, agent: Agent): Promise<boolean> {
  for (const concept of CONCEPTS) if (await concept.keepsAgent?.(tx, agent)) return true;
  return false;
}

export function endSession({ store }: Context, session: Session): Promise<void> {
  return store.write(async (tx) => {
    const agent = await activeAgentOf(tx, session);
    if (agent && agent.sessionId === session.id) await leave(tx, agent);
  });
}
