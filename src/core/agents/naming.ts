import { type Agent, deleteAgent } from '../../store/agents.js';
import { countClaims } from '../../store/claims.js';
import { countUnseenMail } from '../../store/mail.js';
import type { Tx } from '../../store/store.js';
import { hasToken } from '../../store/tokens.js';
import { findByName, isGivenName, nameProblem, unusedName } from '../messages/names.js';

export async function askFor(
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

async function canBeRetired(tx: Tx, agent: Agent): Promise<boolean> {
  return (
    isGivenName(agent.name) &&
    !(await hasToken(tx, agent.key)) &&
    (await countUnseenMail(tx, agent.key)).length === 0 &&
    (await countClaims(tx, agent.key)) === 0
  );
}

export async function freeName(tx: Tx, agents: Agent[]): Promise<string> {
  const taken = agents.map(({ name }) => name);
  let name = unusedName(taken, 1);
  for (const agent of name === undefined ? byAbsence(agents) : []) {
    if (!(await canBeRetired(tx, agent))) continue;
    await deleteAgent(tx, agent.key);
    return agent.name;
  }
  for (let round = 2; name === undefined; round++) name = unusedName(taken, round);
  return name;
}
