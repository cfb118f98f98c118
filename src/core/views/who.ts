import { activeAgents } from '../../store/agents.js';
import { overlapsIn } from '../../store/overlaps.js';
import type { Tx } from '../../store/store.js';
import type { Split } from '../agents/split.js';
import { findSplit } from '../agents/split.js';
import { lapseClaims } from '../claims/lapsing.js';
import type { Context } from '../config/context.js';
import type { Connection, Look } from '../connection.js';
import type { Place } from '../rooms/places.js';
import { findRoom } from '../rooms/rooms.js';
import { tidyIfStale } from '../upkeep/housekeeping.js';
import { dropEndedIn } from '../upkeep/leaving.js';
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

async function whoIn(tx: Tx, { room, place, present }: Omit<Look, 'agent'>): Promise<Who> {
  return {
    room: room?.key,
    agents: room ? await roster(tx, room.key, place) : [],
    questions: room ? await questionsIn(tx, room.key) : [],
    overlaps: room ? namedOverlaps(await overlapsIn(tx, room.key), await activeAgents(tx), place) : [],
    lines: room ? await linesIn(tx, room, place) : [],
    split: await findSplit(tx, place, present),
  };
}

export async function whoForPerson({ store }: Context, place: Place): Promise<Who> {
  await tidyIfStale(store);
  return store.write(async (tx) => {
    const room = await findRoom(tx, place);
    return whoIn(tx, { room, place, present: room ? await dropEndedIn(tx, room.key) : [] });
  });
}

export function whoForAgent(connection: Connection, projectPath: string | undefined): Promise<Who> {
  return connection.visitExisting(projectPath, async (tx, look) => {
    await lapseClaims(tx);
    return whoIn(tx, look);
  });
}
