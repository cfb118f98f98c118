import { groupBy } from '../../base/lists.js';
import { isRunning } from '../../base/processes.js';
import { currentBranch } from '../../git/checkout.js';
import type { Agent } from '../../store/agents.js';
import { claimsIn } from '../../store/claims.js';
import { agentsInRepository, membersOf } from '../../store/members.js';
import { overlapsIn } from '../../store/overlaps.js';
import { openQuestions } from '../../store/questions.js';
import type { Tx } from '../../store/store.js';
import { HUMAN } from '../messages/names.js';
import type { Place } from '../rooms/places.js';
import { hasEnded } from './presence.js';

export interface RosterEntry {
  name: string;
  active: boolean;
  client: string;
  directory: string;
  branch: string | null;
  status: string | null;
  claims: string[];
  /** Known only for an active agent with hooks. */
  state: Agent['state'];
}

/** The active agents in order of joining, then those who are away. For a remote reader the disk is not looked at. */
export async function roster(tx: Tx, room: number, { remote }: Pick<Place, 'remote'> = {}): Promise<RosterEntry[]> {
  const members = (await membersOf(tx, room)).sort((a, b) => b.present - a.present);
  const claims = await claimsIn(tx, room);
  return members.map(({ agent, name, present, client, directory, repository, branch, status, state }) => {
    const isHere = !remote && repository?.startsWith(`${tx.machine}:`);
    return {
      name,
      active: present === 1,
      client,
      directory,
      branch: isHere ? (currentBranch(directory) ?? null) : branch,
      status,
      claims: claims.filter((claim) => claim.agent === agent).map(({ label }) => label),
      state: present ? state : null,
    };
  });
}

export interface Split {
  /** Where `init` would join the rooms. */
  top: string;
  rooms: { directory: string; names: string[] }[];
}

/** The agents who work in the same repository but are not in this room. */
export async function findSplit(tx: Tx, { checkout }: Place, present: Agent[]): Promise<Split | undefined> {
  if (!checkout) return undefined;
  const elsewhere = (await agentsInRepository(tx, checkout.repository)).filter(
    ({ key }) => !present.some((agent) => agent.key === key),
  );
  const living = elsewhere.filter((agent) => !hasEnded(agent, tx.now));
  const rooms = [...groupBy(living, ({ room }) => room).values()].map((agents) => ({
    directory: agents[0].via,
    names: agents.map(({ name }) => name),
  }));
  return rooms.length > 0 ? { top: checkout.top, rooms } : undefined;
}

export interface OpenQuestion {
  id: number;
  asker: string;
  /** Empty if it was put to the room. */
  asked: string[];
  excerpt: string;
  /** Whether the asker is in a call that waits for the answer. */
  waiting: boolean;
}

export async function questionsIn(tx: Tx, room: number): Promise<OpenQuestion[]> {
  return (await openQuestions(tx, room)).flatMap(({ id, asker, askerName, asked, excerpt, waitsUntil, waiter }) => {
    const waiting = waitsUntil > tx.now && isRunning(waiter) !== false;
    // A script has left when its wait is over. The person never leaves.
    if (asker === null && askerName !== HUMAN && !waiting) return [];
    return { id, asker: askerName, asked: asked.split(',').filter(Boolean), excerpt, waiting };
  });
}

export interface NamedOverlap {
  agents: [string, string];
  path: string;
  conflict: boolean;
}

/** Conflicts first. */
export async function namedOverlaps(tx: Tx, room: number, present: Agent[]): Promise<NamedOverlap[]> {
  const names = new Map(present.map(({ key, name }) => [key, name]));
  return (await overlapsIn(tx, room)).flatMap(({ one, other, path, conflict }): NamedOverlap[] => {
    const [a, b] = [names.get(one), names.get(other)];
    return a && b ? [{ agents: [a, b], path, conflict: conflict === 1 }] : [];
  });
}
