import { join } from 'node:path';
import { slashedRelative } from '../../base/paths.js';
import type { Agent } from '../../store/agents.js';
import type { AgentOverlaps, OverlapGroup } from '../../store/overlaps.js';
import type { Place } from '../rooms/places.js';

export interface NamedOverlap {
  agents: [string, string];
  path: string;
  conflict: boolean;
}

const MOST_LISTED = 2000;

/** The overlaps of these rows among active agents, each pair once, and conflicts first. Paths are spelt for `place`, or else from the worktree's top. */
export function namedOverlaps(rows: AgentOverlaps[], active: Agent[], place?: Place): NamedOverlap[] {
  const names = new Map(active.map(({ key, name }) => [key, name]));
  const listed = new Set(rows.map(({ agent }) => agent));
  const groups = rows.flatMap(({ agent, found }) =>
    (JSON.parse(found) as OverlapGroup[]).map((group) => ({ ...group, agent })),
  );
  const spelt = (path: string): string =>
    place?.checkout ? slashedRelative(place.directory, join(place.checkout.top, path)) : path;
  const overlaps: NamedOverlap[] = [];
  for (const { agent, peers, paths, state } of groups.sort(
    (a, b) => Number(b.state === 'conflict') - Number(a.state === 'conflict'),
  )) {
    for (const peer of peers.filter((key) => key > agent || !listed.has(key))) {
      const [one, other] = [names.get(agent), names.get(peer)];
      if (overlaps.length >= MOST_LISTED) return overlaps;
      if (one && other)
        overlaps.push(
          ...paths.map(
            (path): NamedOverlap => ({ agents: [one, other], path: spelt(path), conflict: state === 'conflict' }),
          ),
        );
    }
  }
  return overlaps;
}
