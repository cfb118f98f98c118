import { groupBy } from '../../base/lists.js';
import { claimsIn, type HeldClaim } from '../../store/claims.js';
import { placesInLine } from '../../store/line.js';
import { type Mail, unseenMailIn } from '../../store/mail.js';
import { agentsPresent, presentEverywhere } from '../../store/members.js';
import { type Pin, pinsIn } from '../../store/pins.js';
import { allRooms, type ChatRoom } from '../../store/rooms.js';
import type { Transactions, Tx } from '../../store/store.js';
import { isPaused } from '../agents/wakes.js';
import { namesInLineFor, PLACE_KEPT } from '../claims/line.js';
import type { Settings } from '../config/settings.js';
import { type Board, type ListedTask, listBoard, readBoard } from '../tasks/board.js';
import { tidyIfStale } from '../upkeep/housekeeping.js';
import { type PersonsMail, personsMail, type Stuck, stuckAmong } from './needs.js';
import type { WorktreeOverlap } from './overlaps.js';
import { byWorktrees, listedConflicts, listedOverlaps } from './overlaps.js';
import type { OpenQuestion } from './questions.js';
import { questionsIn } from './questions.js';
import type { RosterEntry } from './roster.js';
import { roster } from './roster.js';

export interface AllRooms extends PersonsMail {
  rooms: (ChatRoom & { agents: string[] })[];
  stuck: Stuck[];
  conflicts: WorktreeOverlap[];
  settingsProblem: string | undefined;
}

async function viewAllRooms(tx: Tx, settings: Settings): Promise<AllRooms> {
  const [present, rooms, conflicts, mail] = await Promise.all([
    presentEverywhere(tx),
    allRooms(tx),
    listedConflicts(tx),
    personsMail(tx),
  ]);
  const byRoom = groupBy(present, ({ room }) => room);
  return {
    ...mail,
    rooms: rooms.map((room) => ({ ...room, agents: byRoom.get(room.key)?.map(({ name }) => name) ?? [] })),
    stuck: await stuckAmong(tx, present, settings),
    conflicts: byWorktrees(conflicts),
    settingsProblem: settings.problem,
  };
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
  store: Transactions,
  settings: Settings,
  room: number | undefined,
): Promise<{ all: AllRooms; view: RoomView | undefined }> {
  await tidyIfStale({ store, settings });
  const { all, view } = await store.read(async (tx) => {
    const all = await viewAllRooms(tx, settings);
    const shown = all.rooms.find(({ key }) => key === room);
    return { all, view: shown && (await roomView(tx, shown, settings)) };
  });
  return { all, view: view && { ...view, tasks: await listBoard(view.board) } };
}
