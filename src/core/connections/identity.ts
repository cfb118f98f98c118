// Which agent a session is.

import { isRunning } from '../../base/processes.js';
import {
  type Agent,
  allAgents,
  dropStanding,
  findPastSession,
  insertAgent,
  insertSession,
  type PastSession,
  reviveSession,
  type SessionFacts,
  updateAgent,
  updateSession,
} from '../../store/agents.js';
import type { Tx } from '../../store/store.js';
import { matchSession } from '../agents/matching.js';
import { byAbsence, freeName, requestName } from '../agents/naming.js';
import { timeOfLeaving } from '../agents/presence.js';
import { hasNoServer, type Session } from '../agents/session.js';
import { lapseClaimsOf } from '../claims/lapsing.js';
import { accountOf, TOKEN_ACCOUNT } from '../config/context.js';
import type { Settings } from '../config/settings.js';
import { CONCEPTS } from '../upkeep/concepts.js';
import { dropEnded, isKept, leave } from '../upkeep/leaving.js';

export interface Identity {
  agent: Agent;
  /** Why the agent does not have the name that was asked for. Given once. */
  remark?: string | undefined;
}

export async function identify(tx: Tx, session: Session, settings: Settings): Promise<Identity> {
  const [stored, past] = await Promise.all([
    allAgents(tx),
    session.id === undefined ? undefined : findPastSession(tx, session.client, session.id),
  ]);
  const isCandidate = ({ server, leftAt }: Agent): boolean =>
    session.via === 'server' ? server === session.server : leftAt === null;
  const known = matchSession(stored.filter(isCandidate), session)?.agent;
  if (known && timeOfLeaving(known, tx.now) === null) return { agent: await refresh(tx, known, session, settings) };

  tx.lock();
  const agents = stored.map((agent) => ({ ...agent, leftAt: timeOfLeaving(agent, tx.now) }));
  await leave(
    tx,
    stored.filter(({ leftAt }, index) => leftAt !== agents[index]?.leftAt),
  );
  return admit(tx, session, settings, agents, past);
}

/** A sign of life is written at most this often, so that most calls write nothing. */
const ACTIVITY_INTERVAL = 5000;

export function isActivityStale({ actedAt }: Agent, now: number): boolean {
  return Math.abs(now - actedAt) >= ACTIVITY_INTERVAL;
}

export function noteActivity(tx: Tx, agent: Agent): Promise<Agent> {
  return updateAgent(tx, agent, { actedAt: tx.now, beatAt: tx.now });
}

/** The settings that an agent carries for other processes to obey. Its server decides them, since a hook lacks the variables in the server's entry. */
export function changedLimits(agent: Agent, session: Session, settings: Settings): Partial<Agent> {
  const { retention = null, wakeLimit = agent.wakeLimit } = settings;
  const decides = (): boolean => (session.via === 'server' && session.server === agent.server) || hasNoServer(agent);
  return {
    ...(retention !== agent.retention && session.via === 'server' && decides() && { retention }),
    ...(wakeLimit !== agent.wakeLimit && (agent.wakeLimit === null || decides()) && { wakeLimit }),
  };
}

/** What this process knows of a live session, and the store does not. */
export function newsOf(agent: Agent, session: Session, settings: Settings): Partial<Agent> | undefined {
  const news: Partial<Agent> = {
    ...(session.id !== undefined && session.id !== agent.sessionId && { sessionId: session.id }),
    ...(session.via === 'hook' &&
      session.start &&
      session.host &&
      session.host !== agent.host && { host: session.host }),
    ...(session.via === 'server' && hasNoServer(agent) && { server: session.server, farewell: 0 }),
    ...changedLimits(agent, session, settings),
  };
  return Object.keys(news).length > 0 ? news : undefined;
}

async function refresh(tx: Tx, before: Agent, session: Session, settings: Settings): Promise<Agent> {
  await lapseClaimsOf(tx, before);
  const agent = isActivityStale(before, tx.now) ? await noteActivity(tx, before) : before;
  const news = newsOf(agent, session, settings);
  return news ? updateAgent(tx, agent, news) : agent;
}

const NO_HOOK_FACTS = {
  state: null,
  trouble: null,
  asker: null,
  interruption: null,
  serverless: 0,
  polls: 0,
  introduced: 0,
  bell: null,
  wakes: 0,
  briefed: 1,
  delegatedAt: null,
  delegations: 0,
} satisfies Partial<SessionFacts>;

/** What hooks have told us of a session stays true while its client runs, even if its server is restarted. */
function hookFacts(from: Agent): Partial<SessionFacts> {
  return Object.fromEntries(Object.keys(NO_HOOK_FACTS).map((field) => [field, from[field as keyof Agent]]));
}

/** A session that nothing more is known of. */
function newSession({ now }: Tx, origin: Pick<Agent, 'client' | 'account' | 'directory'>): SessionFacts {
  return {
    ...NO_HOOK_FACTS,
    ...origin,
    farewell: 0,
    ownRoom: null,
    sessionId: null,
    server: null,
    host: null,
    shared: 1,
    retention: null,
    wakeLimit: null,
    tookOverAt: 0,
    actedAt: now,
    beatAt: now,
    leftAt: null,
    ending: null,
  };
}

async function admit(
  tx: Tx,
  session: Session,
  settings: Settings,
  agents: Agent[],
  earlier: PastSession | undefined,
): Promise<Identity> {
  const same = matchSession(agents, session)?.agent;
  const asked = settings.name === undefined ? undefined : await requestName(tx, settings.name, agents, same);
  const remarkFor = ({ name }: Agent): string | undefined =>
    asked?.problem && `AGENT_MESSAGING_NAME was not used: ${asked.problem}. You are ${name} instead.`;
  if (same?.leftAt === null) {
    // The start hook made this agent without knowing the name in the server's entry. The server now takes that name.
    const renames = asked?.granted !== undefined && asked.holder !== same && same.server === null;
    if (!renames) return { agent: await refresh(tx, same, session, settings), remark: remarkFor(same) };
    await leave(tx, [same], 'ended');
  }

  const continued =
    same && (same.leftAt === null || (same.host !== null && same.host === session.host)) ? same : undefined;
  const directory = continued?.directory ?? session.directory;
  const binding: SessionFacts = {
    ...newSession(tx, { client: session.client, account: accountOf(settings), directory }),
    ...(continued && hookFacts(continued)),
    sessionId: session.id ?? continued?.sessionId ?? null,
    server:
      session.via === 'server'
        ? session.server
        : continued?.server && isRunning(continued.server)
          ? continued.server
          : null,
    host: continued?.host ?? session.host,
    shared: session.link === 'session' ? 1 : 0,
    retention: settings.retention ?? null,
    wakeLimit: settings.wakeLimit ?? null,
  };
  const past = same ? undefined : earlier;
  if (past && session.id !== undefined) await dropStanding(tx, session.client, session.id);
  const former = agents.find(
    ({ key, leftAt, account }) => key === past?.agent && leftAt !== null && account === binding.account,
  );
  const existing = asked?.granted
    ? asked.holder
    : (same ?? former ?? (past ? undefined : lastToLeave(agents, binding)));
  if (same && same !== existing) await updateAgent(tx, same, { sessionId: null, server: null, host: null });

  let agent: Agent;
  if (!existing) {
    const name = asked?.granted ?? (await freeName(tx, agents, (away) => isKept(tx, away)));
    agent = await insertAgent(tx, name, binding);
  } else if (existing === same) {
    await welcomeBack(tx, existing);
    agent = await updateAgent(tx, existing, { ...binding, tookOverAt: existing.tookOverAt });
  } else agent = await takeOver(tx, existing, binding, existing === former ? past : undefined);
  if (past) for (const concept of CONCEPTS) await concept.sessionResumed?.(tx, agent, past);
  return { agent, remark: remarkFor(agent) };
}

export const UNKNOWN_CLIENT = 'unknown';

/** The agent for a new token, away until its first call. With no process, session id or account, no session matches it. */
export function reserveAgent(tx: Tx, name: string, holder: Agent | undefined, directory: string): Promise<Agent> {
  const facts = {
    ...newSession(tx, { client: UNKNOWN_CLIENT, account: TOKEN_ACCOUNT + name, directory }),
    leftAt: tx.now,
  };
  return holder ? takeOver(tx, holder, facts) : insertAgent(tx, name, facts);
}

/** A token's agent makes a call. After an idle hour it has left, and returns as the same session. */
export async function resumeReserved(tx: Tx, agent: Agent, client: string): Promise<Agent> {
  const active = agent.leftAt === null && (await dropEnded(tx, [agent])).length > 0;
  if (active && agent.client === client && !isActivityStale(agent, tx.now)) return agent;
  await (active ? lapseClaimsOf(tx, agent) : welcomeBack(tx, agent));
  return updateAgent(tx, agent, {
    client,
    actedAt: tx.now,
    beatAt: tx.now,
    ...(!active && { leftAt: null, ending: null, ownRoom: null }),
  });
}

async function welcomeBack(tx: Tx, agent: Agent): Promise<void> {
  for (const concept of CONCEPTS) await concept.agentReturned?.(tx, agent);
}

function lastToLeave(agents: Agent[], from: Pick<Agent, 'client' | 'account' | 'directory'>): Agent | undefined {
  return byAbsence(agents).findLast(
    ({ client, account, directory }) =>
      client === from.client && account === from.account && directory === from.directory,
  );
}

/** Gives an agent to a new session, or back to a past one. */
async function takeOver(tx: Tx, agent: Agent, session: SessionFacts, past?: PastSession): Promise<Agent> {
  const replacedAt = Math.max(tx.now, agent.tookOverAt + 1);
  await Promise.all(CONCEPTS.map((concept) => concept.agentReplaced?.(tx, agent, replacedAt)));
  await updateSession(tx, agent.session, { replacedAt });
  const facts = { ...session, tookOverAt: replacedAt };
  return past ? reviveSession(tx, agent, past.key, facts) : insertSession(tx, agent.name, facts);
}
