import { activeAgents } from '../../store/agents.js';
import { overlapsIn } from '../../store/overlaps.js';
import type { Tx } from '../../store/store.js';
import { livingIn } from '../agents/presence.js';
import type { Split } from '../agents/split.js';
import { findSplit } from '../agents/split.js';
import type { Context } from '../config/context.js';
import type { Connection, Peek } from '../connection.js';
import type { Place } from '../rooms/places.js';
import { findRoom } from '../rooms/rooms.js';
import { tidyIfStale } from '../upkeep/housekeeping.js';
import type { NamedOverlap } from './overlaps.js';
import { namedOverlaps } from './overlaps.js';
import type { OpenQuestion } from './questions.js';
import { questionsIn } from './questions.js';
import type { Line, RosterEntry } from './roster.js';
import { linesIn, roster } from './roster.js';

export interface Who {
  room: number | undefined;
  agents: RosterEntry[];
  questions: OpenQuestion[];
  lines: Line[];
  overlaps: NamedOverlap[];
  split: Split | undefined;
}

async function whoIn(tx: Tx, { room, place, present }: Omit<Peek, 'agent'>): Promise<Who> {
  const split = findSplit(tx, place, present);
  if (!room) return { room, agents: [], questions: [], overlaps: [], lines: [], split: await split };
  const [agents, questions, rows, active, lines] = await Promise.all([
    roster(tx, room.key, place),
    questionsIn(tx, room.key),
    overlapsIn(tx, room.key),
    activeAgents(tx),
    linesIn(tx, room, place),
    split,
  ]);
  return { room: room.key, agents, questions, lines, overlaps: namedOverlaps(rows, active, place), split: await split };
}

export async function whoForPerson({ store }: Context, place: Place): Promise<Who> {
  await tidyIfStale(store);
  return store.read(async (tx) => {
    const room = await findRoom(tx, place);
    return whoIn(tx, { room, place, present: room ? await livingIn(tx, room.key) : [] });
  });
}

export function whoForAgent(connection: Connection, projectPath: string | undefined): Promise<Who> {
  return connection.read(projectPath, whoIn);
}
