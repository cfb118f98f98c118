// Whether mail may start or prolong an agent's turn.

import { MINUTE } from '../../base/clock.js';
import { type Agent, updateAgent } from '../../store/agents.js';
import { markWakeSpent, roomsToWakeFor } from '../../store/mail.js';
import type { Tx } from '../../store/store.js';
import { DEFAULT_WAKE_LIMIT } from '../limits.js';
import { postNotices } from '../messages/posting.js';
import { hasNoServer } from './session.js';

/** Some clients have no hook for an interrupted turn, so an agent that is silent this long may have been stopped. */
const BUSY_SILENCE = MINUTE;

/** How mail gets to an active agent. `asking` means only when it calls one of our tools. */
export type Reach = 'asking' | 'busy' | 'polling' | 'serverless' | 'waking' | 'idle';

const limitOf = (agent: Agent): number => agent.wakeLimit ?? DEFAULT_WAKE_LIMIT;

/** An agent that the person stopped stays stopped, until they prompt it or write to it. */
export function mayBeWoken({ state, interruption }: Agent): boolean {
  return interruption === 'overridden' || (state === 'idle' && interruption === null);
}

export function reachOf(agent: Agent): Reach {
  if (agent.state === null) return 'asking';
  if (mayBeWoken(agent) && agent.bell !== null && agent.wakes < limitOf(agent)) return 'waking';
  if (agent.state === 'idle') return 'idle';
  if (agent.serverless && hasNoServer(agent)) return 'serverless';
  return agent.polls ? 'polling' : 'busy';
}

/** Whether the wake limit has refused to wake it. */
export function isPaused(agent: Agent): boolean {
  return agent.wakes > limitOf(agent);
}

export async function isDueForWake(tx: Tx, agent: Agent): Promise<boolean> {
  return mayBeWoken(agent) && limitOf(agent) > 0 && !isPaused(agent) && (await roomsToWakeFor(tx, agent)).length > 0;
}

/**
 * Whether to wake the agent, or keep it from stopping, now. Each message does that once. The limit is for each
 * agent, so agents that keep waking each other stop, however many they are.
 */
export async function spendWake(tx: Tx, agent: Agent): Promise<boolean> {
  const limit = limitOf(agent);
  const rooms = limit === 0 || isPaused(agent) ? [] : await roomsToWakeFor(tx, agent);
  if (rooms.length === 0) return false;
  await updateAgent(tx, agent, { wakes: agent.wakes + 1 });
  if (agent.wakes < limit) {
    await markWakeSpent(tx, agent.key);
    return true;
  }
  const notice = `${agent.name} was woken ${limit} times in a row, and is not woken again until the person types to it or posts here`;
  for (const room of rooms) await postNotices(tx, room, notice);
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

/** The person has posted in the agent's room. Their mail wakes even an agent that they may have stopped. */
export async function notePersonWrote(tx: Tx, before: Agent, isMail: boolean): Promise<Agent> {
  const agent = await resetWakes(tx, before);
  const mayBeStopped =
    agent.interruption === 'stopped' || (agent.state === 'busy' && tx.now - agent.actedAt > BUSY_SILENCE);
  return isMail && mayBeStopped ? updateAgent(tx, agent, { interruption: 'overridden' }) : agent;
}
