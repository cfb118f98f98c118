import { groupBy } from '../../base/lists.js';
import type { Agent } from '../../store/agents.js';
import { agentsInRepository } from '../../store/members.js';
import type { Tx } from '../../store/store.js';
import type { Place } from '../rooms/places.js';
import { hasEnded } from './presence.js';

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
