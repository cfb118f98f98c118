// The overlaps that are listed.

import { join } from 'node:path';
import { groupBy } from '../../base/lists.js';
import { slashedRelative } from '../../base/paths.js';
import { type Agent, agentsSince } from '../../store/agents.js';
import { type AgentOverlaps, groupsOf, overlapsIn, overlapsWithConflicts } from '../../store/overlaps.js';
import type { Tx } from '../../store/store.js';
import { branchLabel } from '../claims/overlap-warnings.js';
import { CONFLICTS_KEPT } from '../claims/overlap-workers.js';
import type { Place } from '../rooms/places.js';

export interface NamedOverlap {
  room: number;
  /** Two agents, or an agent and `defaultBranch`. */
  agents: [string, string];
  /** Its name, if it is the second side. */
  defaultBranch: string | null;
  /** The account whose disk the worktrees are on, and their tops. The default branch has none. */
  account: string;
  tops: [string, string | null];
  path: string;
  conflict: boolean;
  /** Both have added a file with the number that `path` shows. */
  sameNumber?: true;
}

export interface WorktreeOverlap extends NamedOverlap {
  /** The same for all files of the same two sides. */
  pair: string;
  /** All the agents of each side. */
  sides: [string[], string[]];
}

const MOST_LISTED = 2000;

const recentAgents = (tx: Tx): Promise<Agent[]> => agentsSince(tx, tx.now - CONFLICTS_KEPT);

/** For the rows of one room: each pair of agents once, and conflicts first. Only what would break a merge outlasts an agent's leaving. */
function namedOverlaps(rows: AgentOverlaps[], recent: Agent[]): NamedOverlap[] {
  const byKey = new Map(recent.map((agent) => [agent.key, agent]));
  const listed = new Set(rows.map(({ agent }) => agent));
  const groups = rows.flatMap((row) =>
    groupsOf(row).map((group) => ({ ...group, row, conflict: group.state === 'conflict' })),
  );
  const overlaps: NamedOverlap[] = [];
  for (const { row, others, paths, conflict, state } of groups.sort(
    (a, b) => Number(b.conflict) - Number(a.conflict),
  )) {
    const counted = (key: number): Agent[] => {
      const agent = byKey.get(key);
      return agent && (conflict || state === 'numbered' || agent.leftAt === null) ? [agent] : [];
    };
    const [own] = counted(row.agent);
    if (!own) continue;
    for (const other of others) {
      const names =
        other.top === null
          ? [branchLabel(other.branch)]
          : other.agents
              .filter((key) => key > row.agent || !listed.has(key))
              .flatMap(counted)
              .map(({ name }) => name);
      for (const name of names) {
        if (overlaps.length >= MOST_LISTED) return overlaps;
        const between: Omit<NamedOverlap, 'path'> = {
          room: row.room,
          agents: [own.name, name],
          defaultBranch: other.top === null ? name : null,
          account: own.account,
          tops: [row.top, other.top],
          conflict,
          ...(state === 'numbered' && { sameNumber: true }),
        };
        overlaps.push(...paths.map((path) => ({ ...between, path })));
      }
    }
  }
  return overlaps;
}

/** Paths are spelt for `place`, or else from the worktree's top. */
export async function listedOverlaps(tx: Tx, room: number, place?: Place): Promise<NamedOverlap[]> {
  const overlaps = namedOverlaps(...(await Promise.all([overlapsIn(tx, room), recentAgents(tx)])));
  const top = place?.checkout?.top;
  if (!place || top === undefined) return overlaps;
  return overlaps.map((overlap) => ({ ...overlap, path: slashedRelative(place.directory, join(top, overlap.path)) }));
}

/** Those of all rooms. */
export async function listedConflicts(tx: Tx): Promise<NamedOverlap[]> {
  const rows = await overlapsWithConflicts(tx);
  const recent = rows.length > 0 ? await recentAgents(tx) : [];
  return [...groupBy(rows, ({ room }) => room).values()]
    .flatMap((inRoom) => namedOverlaps(inRoom, recent))
    .filter(({ conflict }) => conflict);
}

/** Each file once for a pair of worktrees, however many agents and rooms they have. */
export function byWorktrees(overlaps: NamedOverlap[]): WorktreeOverlap[] {
  const pairs = groupBy(overlaps, ({ account, tops }) => JSON.stringify([account, tops.toSorted()]));
  return [...pairs].flatMap(([pair, all]) => {
    const [first] = all;
    const agentsIn = (top: string | null): string[] =>
      top === null ? [] : [...new Set(all.map(({ agents, tops }) => agents[tops[0] === top ? 0 : 1]))];
    const sides: WorktreeOverlap['sides'] = [agentsIn(first.tops[0]), agentsIn(first.tops[1])];
    const files = [...groupBy(all, ({ path }) => path).values()];
    return files.map(([file]) => ({ ...file, room: first.room, agents: first.agents, tops: first.tops, pair, sides }));
  });
}
