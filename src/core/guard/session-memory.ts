// What a session's hooks remember between them, so that they need not ask the store. It is a file in the home.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn, parseJson, peek, statOf } from '../../base/files.js';
import type { Agent } from '../../store/agents.js';

export interface Memory {
  agent?: Pick<Agent, 'name' | 'session'>;
  /** The checkouts where it has worked. */
  tops: string[];
  /** Troubles that the person has been shown, and those that they have yet to be. */
  shown: string[];
  unshown: string[];
}

const callersIn = (home: string): string => join(home, 'callers');

export const memoryFile = (home: string, client: string, id = ''): string =>
  join(callersIn(home), `${client}-${id}`.replace(/[^\w-]/g, '_').slice(0, 200));

export function readMemory(file: string): Memory {
  const stored = (statOf(file) ? parseJson(peek(file)) : undefined) as Partial<Memory> | undefined;
  const list = (value: unknown): string[] =>
    Array.isArray(value) ? value.filter((one) => typeof one === 'string') : [];
  return {
    ...(stored?.agent?.name && { agent: stored.agent }),
    tops: list(stored?.tops),
    shown: list(stored?.shown),
    unshown: list(stored?.unshown),
  };
}

/** The agent of a client's session, if that has worked in a checkout. */
export function nameOfSession(home: string, client: string, id: string): string | undefined {
  return readMemory(memoryFile(home, client, id)).agent?.name;
}

export function deleteCallersBefore(home: string, time: number): void {
  for (const file of namesIn(callersIn(home)).map((name) => join(callersIn(home), name)))
    if ((statOf(file)?.mtimeMs ?? time) < time) rmSync(file, { force: true });
}
