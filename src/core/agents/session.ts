// How a session, as one of its processes sees it, is matched to the agent that it already has.
import { isRunning, type ProcessRef, pidOf } from '../../base/processes.js';
import type { Agent } from '../../store/agents.js';

export interface Session {
  client: string;
  /** The directory that it started in. */
  directory: string;
  /** Unset in a command hook. */
  server?: ProcessRef | undefined;
  /** The client's process. */
  host?: ProcessRef | undefined;
  /** The client's id for the session. `/clear` changes it. */
  id?: string | undefined;
  /** Its processes may serve other sessions too, so only the id tells it apart. */
  shared: boolean;
  /** For a start hook: whether the client has just been launched, or goes on in a process that was running. */
  start?: 'launch' | 'other' | undefined;
  /** Its hooks and its server may have different hosts, and then only the directory links them. */
  byDirectory?: boolean;
  /** It reaches one room only, whatever path it names. */
  confined?: true;
}

/** The bell that wakes the sessions of a process. */
export function bellOf(pid: number): string {
  return `wake-${pid}`;
}

/** Its client's process watches for wakes, and so is known to be the session's own and no passing shell. */
export function livesWithHost({ host, bell }: Agent): boolean {
  return host !== null && bell === bellOf(pidOf(host));
}

export function hasNoServer({ server }: Agent): boolean {
  return server === null || isRunning(server) === false;
}

export function agentOfSession(agents: Agent[], session: Session): Agent | undefined {
  const own = agents.filter(({ client, shared }) => client === session.client && Boolean(shared) === session.shared);
  const hasId = (agent: Agent): boolean => session.id !== undefined && agent.sessionId === session.id;
  if (session.shared) return own.find(hasId);

  const isActive = (agent: Agent): boolean => agent.leftAt === null;
  const onHost = (agent: Agent): boolean => agent.host === session.host;
  const inDirectory = (agent: Agent): boolean => agent.directory === session.directory;
  const first = (candidates: Agent[], ...rules: ((agent: Agent) => boolean)[]): Agent | undefined =>
    rules.map((rule) => candidates.find(rule)).find(Boolean);
  const byDirectory = (agent: Agent): boolean => session.byDirectory === true && isActive(agent) && inDirectory(agent);

  if (session.server) {
    // Without hooks a host may start any number of servers, and each is a session of its own.
    const withoutServer = own.filter((agent) => agent.state !== null && (hasNoServer(agent) || !isActive(agent)));
    return (
      own.find(({ server }) => server === session.server) ??
      first(
        withoutServer,
        (agent) => hasId(agent) && onHost(agent),
        hasId,
        (agent) => onHost(agent) && isActive(agent) && inDirectory(agent),
        (agent) => onHost(agent) && isActive(agent),
        byDirectory,
        (agent) => onHost(agent) && inDirectory(agent),
      )
    );
  }
  return first(
    own,
    // One conversation resumed in two terminals is two sessions.
    (agent) => isActive(agent) && hasId(agent) && onHost(agent),
    (agent) => isActive(agent) && hasId(agent) && (!session.start || agent.state === null),
    (agent) => isActive(agent) && onHost(agent) && agent.sessionId === null && inDirectory(agent),
    (agent) => isActive(agent) && onHost(agent) && (agent.sessionId === null || session.start !== 'launch'),
    byDirectory,
    (agent) => !isActive(agent) && hasId(agent),
  );
}
