import { type Agent, deleteAgent } from '../../store/agents.js';
import type { Tx } from '../../store/store.js';
import { hasToken } from '../../store/tokens.js';
import { findByName, isGivenName, nameProblem, unusedName } from '../messages/names.js';

export async function requestName(
  tx: Tx,
  name: string,
  agents: Agent[],
  own: Agent | undefined,
): Promise<{ granted?: string; holder?: Agent | undefined; problem?: string }> {
  const holder = findByName(agents, name);
  const problem =
    nameProblem(name) ??
    (holder && (await hasToken(tx, holder.key)) ? `${holder.name} has a token` : undefined) ??
    (holder?.leftAt === null && holder !== own ? `another live session is ${holder.name}` : undefined);
  return problem ? { problem } : { granted: name, holder };
}

/** Those who are away, the one away longest first. */
export function byAbsence(agents: Agent[]): Agent[] {
  return agents
    .filter(({ leftAt }) => leftAt !== null)
    .sort((a, b) => (a.leftAt ?? 0) - (b.leftAt ?? 0) || a.actedAt - b.actedAt);
}

/** A name for a new agent. When all are taken, it deletes the agent that has been away longest and `isKept` does not keep. */
export async function freeName(tx: Tx, agents: Agent[], isKept: (agent: Agent) => Promise<boolean>): Promise<string> {
  const taken = agents.map(({ name }) => name);
  let name = unusedName(taken, 1);
  const candidates = name === undefined ? byAbsence(agents).filter((agent) => isGivenName(agent.name)) : [];
  const retired = candidates[(await Promise.all(candidates.map(isKept))).indexOf(false)];
  if (retired) await deleteAgent(tx, retired.key);
  name ??= retired?.name;
  for (let round = 2; name === undefined; round++) name = unusedName(taken, round);
  return name;
}
