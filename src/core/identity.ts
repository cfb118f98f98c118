// Which agent a session is.

import type { ProcessRef } from '../base/processes.js';
import { type Agent, agentsOfServer, allAgents, deleteAgent, insertAgent, updateAgent } from '../store/agents.js';
import { countUnseenMail } from '../store/mail.js';
import type { Tx } from '../store/store.js';
import { accountOf } from './context.js';
import { tidy } from './housekeeping.js';
import { findByName, isGivenName, nameProblem, unusedName } from './names.js';
import { BEAT_INTERVAL, hasEnded } from './presence.js';
import type { Settings } from './settings.js';

export interface Session {
  client: string;
  /** The directory that it started in. */
  directory: string;
  server: ProcessRef;
  /** The client's id for the session. A client that sends one may put several sessions on one server. */
  id?: string | undefined;
}

export interface Identity {
  agent: Agent;
  /** Why the agent does not have the name that was asked for. Given once. */
  remark?: string | undefined;
}

function isOfSession(agent: Agent, session: Session): boolean {
  if (session.id === undefined) return agent.server === session.server && !agent.shared;
  return agent.sessionId === session.id && agent.client === session.client;
}

export async function identify(tx: Tx, session: Session, settings: Settings): Promise<Identity> {
  const known = (await agentsOfServer(tx, session.server)).find((agent) => isOfSession(agent, session));
  if (known && known.leftAt === null && !hasEnded(known, tx.now)) return { agent: await noteActivity(tx, known) };
  await tidy(tx);
  return admit(tx, session, settings, await allAgents(tx));
}

/** Coarse on purpose, so that most calls write nothing for it. */
async function noteActivity(tx: Tx, agent: Agent): Promise<Agent> {
  if (Math.abs(tx.now - agent.actedAt) < BEAT_INTERVAL / 6) return agent;
  return updateAgent(tx, agent, { actedAt: tx.now, beatAt: tx.now });
}

async function admit(tx: Tx, session: Session, settings: Settings, agents: Agent[]): Promise<Identity> {
  const same = agents.find((agent) => isOfSession(agent, session));
  if (same?.leftAt === null) return { agent: await noteActivity(tx, same) };

  const binding: Omit<Agent, 'key' | 'name' | 'generation'> = {
    client: session.client,
    account: accountOf(settings),
    directory: session.directory,
    ownRoom: null,
    sessionId: session.id ?? null,
    server: session.server,
    shared: session.id === undefined ? 0 : 1,
    retention: settings.retention ?? null,
    actedAt: tx.now,
    beatAt: tx.now,
    leftAt: null,
  };
  const asked = settings.name === undefined ? undefined : askFor(settings.name, agents);
  const existing = asked?.granted ? asked.holder : (same ?? lastToLeave(agents, binding));
  if (same && same !== existing) await updateAgent(tx, same, { sessionId: null, server: null });

  let agent: Agent;
  if (existing && existing === same) agent = await updateAgent(tx, existing, binding);
  else if (existing) agent = await updateAgent(tx, existing, { ...binding, generation: existing.generation + 1 });
  else
    agent = await insertAgent(tx, {
      ...binding,
      generation: 1,
      name: asked?.granted ?? (await freeName(tx, agents)),
    });
  return {
    agent,
    remark: asked?.problem && `AGENT_MESSAGING_NAME was not used: ${asked.problem}. You are ${agent.name} instead.`,
  };
}

function askFor(name: string, agents: Agent[]): { granted?: string; holder?: Agent | undefined; problem?: string } {
  const holder = findByName(agents, name);
  const problem = nameProblem(name) ?? (holder?.leftAt === null ? `another live session is ${holder.name}` : undefined);
  return problem ? { problem } : { granted: name, holder };
}

/** Those who are away, the one away longest first. */
function byAbsence(agents: Agent[]): Agent[] {
  return agents
    .filter(({ leftAt }) => leftAt !== null)
    .sort((a, b) => (a.leftAt ?? 0) - (b.leftAt ?? 0) || a.actedAt - b.actedAt);
}

function lastToLeave(agents: Agent[], from: Pick<Agent, 'client' | 'account' | 'directory'>): Agent | undefined {
  return byAbsence(agents).findLast(
    ({ client, account, directory }) =>
      client === from.client && account === from.account && directory === from.directory,
  );
}

async function canBeRetired(tx: Tx, agent: Agent): Promise<boolean> {
  return isGivenName(agent.name) && (await countUnseenMail(tx, agent.key)).length === 0;
}

async function freeName(tx: Tx, agents: Agent[]): Promise<string> {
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
