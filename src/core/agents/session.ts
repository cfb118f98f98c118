// A session, as one of its processes sees it.

import { clientProcess, isRunning, type ProcessRef, pidOf, thisProcess } from '../../base/processes.js';
import { excerpt } from '../../base/text.js';
import type { Agent } from '../../store/agents.js';

/**
 * What ties a session's hooks to its server: the client process that started both, a session id that both are given,
 * or only the directory.
 */
export type Link = 'process' | 'session' | 'directory';

interface Common {
  readonly client: string;
  /** The directory that it started in. */
  readonly directory: string;
  /** Where it is now, as a hook of its own has just said. */
  readonly cwd: string | undefined;
  /** The client's process. Null for a hook that cannot see past the shell that started it, as on Windows. */
  readonly host: ProcessRef | null;
  /** The client's id for the session. `/clear` changes it. */
  readonly id: string | undefined;
  readonly link: Link;
}

export interface ServerSession extends Common {
  readonly via: 'server';
  readonly server: ProcessRef;
}

export interface HookSession extends Common {
  readonly via: 'hook';
  /** For a start hook: whether the client has just been launched, or goes on in a process that was running. */
  readonly start: 'launch' | 'other' | undefined;
}

export type Session = ServerSession | HookSession;

interface Given extends Pick<Common, 'client' | 'directory'> {
  host?: ProcessRef | null | undefined;
  id?: string | undefined;
  cwd?: string | undefined;
  link?: Link | undefined;
}

const LONGEST_ID = 200;

function common({ client, directory, cwd, host = clientProcess(), id, link = 'process' }: Given): Common {
  return { client, directory, cwd, host, link, id: id && excerpt(id, LONGEST_ID) };
}

export function serverSession(given: Given & { server?: ProcessRef }): ServerSession {
  return { ...common(given), via: 'server', server: given.server ?? thisProcess() };
}

export function hookSession(given: Given & Pick<HookSession, 'start'>): HookSession {
  return { ...common(given), via: 'hook', start: given.start };
}

/** The bell that wakes the sessions of a process. */
export function bellOf(pid: number): string {
  return `wake-${pid}`;
}

export function pidOfBell(bell: string): number | undefined {
  return bell.startsWith('wake-') ? Number(bell.slice('wake-'.length)) : undefined;
}

/** Whether the agent lasts as long as its client's process. We trust only a process that watches a bell: any other may be a short-lived shell. */
export function livesWithHost({ host, bell }: Agent): boolean {
  return host !== null && bell === bellOf(pidOf(host));
}

export function hasNoServer({ server }: Agent): boolean {
  return server === null || isRunning(server) === false;
}
