import { groupBy } from '../../base/lists.js';
import { claimsIn, type HeldClaim } from '../../store/claims.js';
import { type Mail, unseenMailIn } from '../../store/mail.js';
import { agentsPresent, presentEverywhere } from '../../store/members.js';
import { type Pin, pinsIn } from '../../store/pins.js';
import { allRooms, type ChatRoom } from '../../store/rooms.js';
import type { Transactions, Tx } from '../../store/store.js';
import { placesInLine } from '../../store/waits.js';
import { isPaused } from '../agents/wakes.js';
import { namesInLineFor, PLACE_KEPT } from '../claims/line.js';
import type { Context } from '../config/context.js';
import type { Settings } from '../config/settings.js';
import { type Board, type ListedTask, listBoard, readBoard } from '../tasks/board.js';
import { tidyIfStale } from '../upkeep/housekeeping.js';
import type { Endangered } from './need.js';
import { findNeeds, type Needs } from './needs.js';
import { byWorktrees, listedOverlaps, type WorktreeOverlap } from './overlaps.js';
import { type OpenQuestion, questionsIn } from './questions.js';
import { type RosterEntry, roster } from './roster.js';

export interface AllRooms extends Needs {
  rooms: (ChatRoom & { agents: string[] })[];
  settingsProblem: string | undefined;
}

export async function roomsWithAgents(tx: Tx): Promise<AllRooms['rooms']> {
  const [present, rooms] = await Promise.all([presentEverywhere(tx), allRooms(tx)]);
  const byRoom = groupBy(present, ({ room }) => room);
  return rooms.map((room) => ({ ...room, agents: byRoom.get(room.key)?.map(({ name }) => name) ?? [] }));
}

export interface RoomView {
  room: ChatRoom;
  agents: RosterEntry[];
  paused: string[];
  questions: OpenQuestion[];
  claims: (HeldClaim & { line: string[] })[];
  pins: Pin[];
  tasks: ListedTask[];
  overlaps: WorktreeOverlap[];
  unseen: Mail[];
}

async function roomView(
  tx: Tx,
  room: ChatRoom,
  settings: Settings,
): Promise<Omit<RoomView, 'tasks'> & { board: Board | undefined }> {
  const { key } = room;
  const [present, { agents }, questions, claims, line, pins, board, overlaps, unseen] = await Promise.all([
    agentsPresent(tx, key),
    roster(tx, key, settings, 'person'),
    questionsIn(tx, key),
    claimsIn(tx, key),
    placesInLine(tx, tx.now - PLACE_KEPT),
    pinsIn(tx, key),
    readBoard(tx, room),
    listedOverlaps(tx, key),
    unseenMailIn(tx, key),
  ]);
  return {
    room,
    agents,
    paused: present.filter(isPaused).map(({ name }) => name),
    questions,
    claims: claims.map((claim) => ({ ...claim, line: namesInLineFor(line, claim) })),
    pins,
    board,
    overlaps: byWorktrees(overlaps),
    unseen,
  };
}

/** All that the dashboard shows: every room in brief, and one in full if it exists. */
export async function viewDashboard(
  context: Context,
  store: Transactions,
  room: number | undefined,
  work: Endangered[],
): Promise<{ all: AllRooms; view: RoomView | undefined }> {
  const { settings } = context;
  await tidyIfStale(context, store);
  const needs = await findNeeds({ store, settings }, 'person', work);
  const { rooms, view } = await store.read(async (tx) => {
    const rooms = await roomsWithAgents(tx);
    const shown = rooms.find(({ key }) => key === room);
    return { rooms, view: shown && (await roomView(tx, shown, settings)) };
  });
  return {
    all: { ...needs, rooms, settingsProblem: settings.problem },
    view: view && { ...view, tasks: await listBoard(view.board) },
  };
}
