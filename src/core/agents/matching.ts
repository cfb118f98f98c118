// Which agent a session already has. The rules are tried in order, and the first that fits an agent decides.
import { type Agent, activeAgents, updateAgent } from '../../store/agents.js';
import type { Tx } from '../../store/store.js';
import { type HookSession, hasNoServer, type ServerSession, type Session } from './session.js';

interface Rule<S> {
  name: string;
  fits(agent: Agent, session: S): boolean;
  /** It decides nothing if several agents fit. */
  onlyOne?: true;
}

const isActive = (agent: Agent): boolean => agent.leftAt === null;
const sameId = (agent: Agent, { id }: Session): boolean => id !== undefined && agent.sessionId === id;
const sameHost = (agent: Agent, { host }: Session): boolean => host !== null && agent.host === host;
const sameDirectory = (agent: Agent, { directory }: Session): boolean => agent.directory === directory;

const isActiveHere = (agent: Agent, session: Session): boolean => isActive(agent) && sameDirectory(agent, session);

const BY_ID: Rule<Session> = { name: 'same id', fits: sameId };

const BY_DIRECTORY: Rule<Session> = {
  name: 'linked by directory',
  fits: (agent, session) => session.link === 'directory' && isActiveHere(agent, session),
};

/** Only an agent that hooks made can be waiting for a server. Without hooks, each server is a session of its own. */
function lackingServer({ name, fits }: Rule<ServerSession>): Rule<ServerSession> {
  return {
    name,
    fits: (agent, session) => agent.state !== null && fits(agent, session) && (!isActive(agent) || hasNoServer(agent)),
  };
}

const ADOPTING: Rule<ServerSession>[] = [
  { name: 'same id and client process', fits: (agent, session) => sameId(agent, session) && sameHost(agent, session) },
  BY_ID,
  {
    name: 'same client process and directory',
    fits: (agent, session) => isActive(agent) && sameHost(agent, session) && sameDirectory(agent, session),
  },
  { name: 'same client process', fits: (agent, session) => isActive(agent) && sameHost(agent, session) },
  BY_DIRECTORY,
  {
    name: 'hook behind a shell came first',
    fits: (agent, session) => agent.host === null && isActiveHere(agent, session),
  },
  { name: 'server restarted', fits: (agent, session) => sameHost(agent, session) && sameDirectory(agent, session) },
];

const SERVER_RULES: Rule<ServerSession>[] = [
  { name: 'same server', fits: (agent, { server }) => agent.server === server },
  ...ADOPTING.map(lackingServer),
];

const HOOK_RULES: Rule<HookSession>[] = [
  {
    name: 'same id and client process',
    fits: (agent, session) => isActive(agent) && sameId(agent, session) && sameHost(agent, session),
  },
  {
    // A start hook from another process is the same conversation resumed in a second terminal, and so another agent.
    name: 'same id',
    fits: (agent, session) =>
      isActive(agent) && sameId(agent, session) && (!session.start || session.host === null || agent.state === null),
  },
  {
    name: 'server came first',
    fits: (agent, session) =>
      isActiveHere(agent, session) && agent.sessionId === null && (session.host === null || sameHost(agent, session)),
  },
  {
    // After /clear the process goes on under a new id.
    name: 'same client process',
    fits: (agent, session) =>
      isActive(agent) && sameHost(agent, session) && (agent.sessionId === null || session.start !== 'launch'),
  },
  BY_DIRECTORY,
  { name: 'resumed', fits: (agent, session) => !isActive(agent) && sameId(agent, session) },
  {
    // A new id without a start hook: a running client has switched to another conversation.
    name: 'only agent in the directory',
    fits: (agent, session) =>
      session.host === null && !session.start && isActiveHere(agent, session) && !hasNoServer(agent),
    onlyOne: true,
  },
];

export interface Match {
  agent: Agent;
  rule: string;
}

function firstMatch<S>(rules: Rule<S>[], agents: Agent[], session: S): Match | undefined {
  for (const { name, fits, onlyOne } of rules) {
    const agent = agents.find((candidate) => fits(candidate, session));
    if (!agent || (onlyOne && agents.some((other) => other !== agent && fits(other, session)))) continue;
    return { agent, rule: name };
  }
  return undefined;
}

export function matchSession(agents: Agent[], session: Session): Match | undefined {
  const shared = session.link === 'session';
  const own = agents.filter((agent) => agent.client === session.client && Boolean(agent.shared) === shared);
  // The processes of such a session serve others too, so only its id tells it apart.
  if (shared) return firstMatch([BY_ID], own, session);
  return session.via === 'server' ? firstMatch(SERVER_RULES, own, session) : firstMatch(HOOK_RULES, own, session);
}

/** The active agent of a session. Makes nobody join. */
export async function activeAgentOf(tx: Tx, session: Session): Promise<Agent | undefined> {
  return matchSession(await activeAgents(tx), session)?.agent;
}

/** The session's client goes on under a new id. Without its process to go by, the next hook finds the agent by its having none. */
export async function awaitNewId(tx: Tx, session: Session): Promise<void> {
  const agent = await activeAgentOf(tx, session);
  if (agent && sameId(agent, session)) await updateAgent(tx, agent, { sessionId: null });
}
