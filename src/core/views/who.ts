import { type Pin, pinsIn } from '../../store/pins.js';
import type { Tx } from '../../store/store.js';
import { livingIn } from '../agents/presence.js';
import { findSplit, type Split } from '../agents/split.js';
import type { Context } from '../config/context.js';
import type { Settings, Viewer } from '../config/settings.js';
import type { Connection, Peek } from '../connection.js';
import type { Place } from '../rooms/places.js';
import { findRoom } from '../rooms/rooms.js';
import { type Board, type ListedTask, listBoard, readBoard } from '../tasks/board.js';
import { tidyIfStale } from '../upkeep/housekeeping.js';
import { recheckConflicts, refreshOverlapsAt } from './overlap-refresh.js';
import { listedOverlaps, type NamedOverlap } from './overlaps.js';
import { type OpenQuestion, questionsIn } from './questions.js';
import { type Line, linesIn, type Roster, type RosterEntry, roster, withTrueFiles } from './roster.js';

export interface Who {
  room: number | undefined;
  now: number;
  agents: RosterEntry[];
  questions: OpenQuestion[];
  lines: Line[];
  overlaps: NamedOverlap[];
  split: Split | undefined;
  personClaims: string[];
  tasks: ListedTask[];
  pins: Pin[];
}

export type Unrefined = Omit<Who, 'agents' | 'now' | 'personClaims' | 'tasks'> & {
  roster: Roster;
  board: Board | undefined;
};

export async function whoIn(
  tx: Tx,
  { room, place, present }: Omit<Peek, 'agent'>,
  settings: Settings,
  viewer: Viewer,
): Promise<Unrefined> {
  const split = findSplit(tx, place, present);
  if (!room)
    return {
      room,
      roster: { agents: [], holdings: new Map(), personClaims: [], now: tx.now },
      board: undefined,
      pins: [],
      questions: [],
      overlaps: [],
      lines: [],
      split: await split,
    };
  const [agents, questions, overlaps, lines, board, pins] = await Promise.all([
    roster(tx, room.key, settings, viewer, place),
    questionsIn(tx, room.key),
    listedOverlaps(tx, room.key, place),
    linesIn(tx, room, place),
    readBoard(tx, room, place),
    pinsIn(tx, room.key),
    split,
  ]);
  return {
    room: room.key,
    roster: agents,
    board,
    pins,
    questions,
    lines,
    overlaps,
    split: await split,
  };
}

export async function refine(
  context: Context,
  { roster: read, board, ...rest }: Unrefined,
  reader?: string,
): Promise<Who> {
  const [agents, tasks] = await Promise.all([withTrueFiles(context, read), listBoard(board, reader)]);
  return { ...rest, now: read.now, personClaims: read.personClaims, agents, tasks };
}

/** For a command, which has no agent of its own. */
export async function whoAt(context: Context, place: Place, viewer: Viewer): Promise<Who> {
  await tidyIfStale(context);
  await refreshOverlapsAt(context, place);
  return refine(
    context,
    await context.store.read(async (tx) => {
      const room = await findRoom(tx, place);
      return whoIn(tx, { room, place, present: room ? await livingIn(tx, room.key) : [] }, context.settings, viewer);
    }),
  );
}

export async function whoForAgent(connection: Connection, projectPath: string | undefined): Promise<Who> {
  const read = () => connection.read(projectPath, (tx, peek) => whoIn(tx, peek, connection.context.settings, 'agent'));
  const who = await read();
  return refine(
    connection.context,
    (await recheckConflicts(connection.context, who)) ? await read() : who,
    connection.agent?.name,
  );
}
