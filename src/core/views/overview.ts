import { groupBy } from '../../base/lists.js';
import { claimsIn, type HeldClaim } from '../../store/claims.js';
import { findMessages, type Mail, PERSON, setSeen, unseenMailIn, unseenMailOf } from '../../store/mail.js';
import { agentsPresent, presentEverywhere } from '../../store/members.js';
import { allRooms, type ChatRoom, getRoom } from '../../store/rooms.js';
import type { Store, Transactions, Tx } from '../../store/store.js';
import { isPaused } from '../agents/wakes.js';
import type { Settings } from '../config/settings.js';
import { tidyIfStale } from '../upkeep/housekeeping.js';
import type { WorktreeOverlap } from './overlaps.js';
import { byWorktrees, listedConflicts, listedOverlaps } from './overlaps.js';
import type { OpenQuestion } from './questions.js';
import { questionsIn } from './questions.js';
import type { RosterEntry } from './roster.js';
import { roster } from './roster.js';

const MOST_MAIL = 100;

export interface AllRooms {
  rooms: (ChatRoom & { agents: string[] })[];
  /** The newest mail to the person that has no answer. */
  mail: { room: number; id: number; sender: string; content: string; timestamp: number }[];
  paused: { room: number; agent: string }[];
  conflicts: WorktreeOverlap[];
}

async function viewAllRooms(tx: Tx): Promise<AllRooms> {
  const present = await presentEverywhere(tx);
  const byRoom = groupBy(present, ({ room }) => room);
  const all: AllRooms = {
    rooms: (await allRooms(tx)).map((room) => ({
      ...room,
      agents: byRoom.get(room.key)?.map(({ name }) => name) ?? [],
    })),
    mail: [],
    paused: present
      .filter((agent) => isPaused(agent) && agent.room === agent.ownRoom)
      .map(({ room, name }) => ({ room, agent: name })),
    conflicts: byWorktrees(await listedConflicts(tx)),
  };
  const mail = (await unseenMailOf(tx, PERSON)).slice(-MOST_MAIL);
  for (const room of new Set(mail.map((one) => one.room))) {
    const ids = mail.filter((one) => one.room === room).map(({ id }) => id);
    for (const { id, sender, content, timestamp } of await findMessages(tx, room, ids)) {
      all.mail.push({ room, id, sender, content, timestamp });
    }
  }
  return all;
}

export interface RoomView {
  room: ChatRoom;
  agents: RosterEntry[];
  paused: string[];
  questions: OpenQuestion[];
  claims: HeldClaim[];
  overlaps: WorktreeOverlap[];
  unseen: Mail[];
}

async function roomView(tx: Tx, key: number, settings: Settings): Promise<RoomView> {
  const present = await agentsPresent(tx, key);
  return {
    room: await getRoom(tx, key),
    agents: (await roster(tx, key, settings)).agents,
    paused: present.filter(isPaused).map(({ name }) => name),
    questions: await questionsIn(tx, key),
    claims: await claimsIn(tx, key),
    overlaps: byWorktrees(await listedOverlaps(tx, key)),
    unseen: (await unseenMailIn(tx, key)).filter(({ agent }) => agent !== PERSON),
  };
}

/** The person has read this mail, and it needs no answer. */
export function dismissMail(store: Store, room: number, id: number): Promise<void> {
  return store.write(async (tx) => {
    await setSeen(tx, room, id, PERSON, tx.now);
    tx.changed(room);
  });
}

/** All that the dashboard shows: every room in brief, and one in full if it exists. */
export async function viewDashboard(
  store: Transactions,
  settings: Settings,
  room: number | undefined,
): Promise<{ all: AllRooms; view: RoomView | undefined }> {
  await tidyIfStale({ store, settings });
  return store.read(async (tx) => {
    const all = await viewAllRooms(tx);
    const exists = room !== undefined && all.rooms.some(({ key }) => key === room);
    return { all, view: exists ? await roomView(tx, room, settings) : undefined };
  });
}
