// Whether mail may start or prolong an agent's turn.
import { type Agent, updateAgent } from '../../store/agents.js';
import { markNudged, roomsToNudgeFor } from '../../store/mail.js';
import type { Tx } from '../../store/store.js';
import { MINUTE } from '../limits.js';
import { postNotice } from '../messages/posting.js';

const DEFAULT_WAKE_LIMIT = 20;
/** No hook fires when the person interrupts a turn, so an agent that is silent this long may really be idle. */
const BUSY_SILENCE = MINUTE;

/** How mail gets to an active agent. `asking` means only when it calls one of our tools. */
export type Reach = 'asking' | 'busy' | 'waking' | 'idle';

const limitOf = (agent: Agent): number => agent.wakeLimit ?? DEFAULT_WAKE_LIMIT;

export function reachOf(agent: Agent): Reach {
  if (agent.state !== 'idle') return agent.state ?? 'asking';
  return agent.bell !== null && agent.wakes < limitOf(agent) ? 'waking' : 'idle';
}

/** Whether the wake limit has refused to wake it. */
export function isPaused(agent: Agent): boolean {
  return agent.wakes > limitOf(agent);
}

export async function isDueForWake(tx: Tx, agent: Agent): Promise<boolean> {
  const mayBeIdle = agent.state === 'idle' || tx.now - agent.actedAt > BUSY_SILENCE;
  return mayBeIdle && limitOf(agent) > 0 && !isPaused(agent) && (await roomsToNudgeFor(tx, agent)).length > 0;
}

/**
 * Whether to wake the agent, or keep it from stopping, now. Each message does that once. The count is the agent's
 * own, so it ends a ring of any size.
 */
export async function spendWake(tx: Tx, agent: Agent): Promise<boolean> {
  const limit = limitOf(agent);
  const rooms = limit === 0 || isPaused(agent) ? [] : await roomsToNudgeFor(tx, agent);
  if (rooms.length === 0) return false;
  await updateAgent(tx, agent, { wakes: agent.wakes + 1 });
  if (agent.wakes < limit) {
    await markNudged(tx, agent.key);
    return true;
  }
  const notice = `${agent.name} was woken ${limit} times in a row, and is not woken again until the person types to it or posts here`;
  for (const room of rooms) await postNotice(tx, room, notice);
  return false;
}

export function ringBell(tx: Tx, { bell }: Agent): void {
  if (bell !== null) tx.changed(bell);
}

/** The person has taken part, so the agents are no longer talking among themselves. */
export async function resetWakes(tx: Tx, agent: Agent): Promise<Agent> {
  if (agent.wakes === 0) return agent;
  if (isPaused(agent)) ringBell(tx, agent);
  return updateAgent(tx, agent, { wakes: 0 });
}
