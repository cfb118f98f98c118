// What the person who comes back wants to know of a room.

import { resolve } from 'node:path';
import { slashedRelative } from '../../base/paths.js';
import type { FinishedTurn } from '../../store/activity.js';
import { turnsSince } from '../../store/activity.js';
import type { Leftover } from '../../store/leftovers.js';
import { leftoversIn } from '../../store/leftovers.js';
import { findMessages, PERSON, unseenMail } from '../../store/mail.js';
import type { Message } from '../../store/message.js';
import type { ChatRoom } from '../../store/rooms.js';
import { allRooms, getRoom } from '../../store/rooms.js';
import { errorFor } from '../agents/activity.js';
import { livingIn } from '../agents/presence.js';
import { isPaused } from '../agents/wakes.js';
import type { Context } from '../config/context.js';
import { seesWords, type Viewer } from '../config/viewer.js';
import { filesLeft } from '../guard/leftovers.js';
import type { Place } from '../rooms/places.js';
import { placeOfRoom } from '../rooms/rooms.js';
import type { ListedTask } from '../tasks/board.js';
import { tidyIfStale } from '../upkeep/housekeeping.js';
import { refreshOverlaps } from './overlap-refresh.js';
import { viewRoom } from './watching.js';
import type { Who } from './who.js';
import { refine, whoIn } from './who.js';

export interface Digest extends Who {
  path: string;
  settingsProblem: string | undefined;
  /** How far back it goes. */
  since: number;
  /** Mail to the person that has no answer. */
  mail: Message[];
  /** Agents that the wake limit has stopped. */
  paused: string[];
  leftovers: (Pick<Leftover, 'name' | 'ending' | 'leftAt' | 'lastWords'> & { files: string[] })[];
  turns: (Omit<FinishedTurn, 'files'> & { files: string[] })[];
}

const MOST_MAIL = 50;

async function digestOf(
  { store, settings }: Context,
  room: ChatRoom,
  place: Place,
  since: number,
  viewer: Viewer,
): Promise<Digest> {
  await refreshOverlaps({ store, settings }, room.key);
  const { who, mail, present, left, turns } = await store.read(async (tx) => {
    const [present, unseen, left, turns] = await Promise.all([
      livingIn(tx, room.key),
      unseenMail(tx, room.key, PERSON),
      leftoversIn(tx, room.key),
      turnsSince(tx, room.key, since),
    ]);
    const [who, mail] = await Promise.all([
      whoIn(tx, { room, place, present }, settings, viewer),
      findMessages(
        tx,
        room.key,
        unseen.slice(-MOST_MAIL).map(({ id }) => id),
      ),
    ]);
    return { who, mail, present, left, turns };
  });
  const showsWords = seesWords(viewer, settings);
  const shown = (text: string | null): string | null => (showsWords ? text : null);
  const refined = await refine(who);
  // What an active agent has taken up since is no longer left behind.
  const takenUp = new Set(refined.agents.flatMap(({ active, files }) => (active ? files : [])));
  const leftovers = await Promise.all(
    left
      .filter(({ dismissed }) => !dismissed)
      .map(async (leftover) => {
        const { name, ending, leftAt, lastWords } = leftover;
        const files = (await filesLeft(leftover, settings)).map((file) => slashedRelative(place.directory, file));
        return {
          name,
          ending,
          leftAt,
          lastWords: shown(lastWords),
          files: files.filter((file) => !takenUp.has(file)),
        };
      }),
  );
  return {
    ...refined,
    path: room.path,
    settingsProblem: settings.problem,
    since,
    mail,
    paused: present.filter(isPaused).map(({ name }) => name),
    leftovers: leftovers.filter(({ files }) => files.length > 0),
    turns: turns.map((turn) => ({
      ...turn,
      prompt: shown(turn.prompt),
      lastWords: shown(turn.lastWords),
      error: errorFor(viewer, showsWords, turn.error),
      files: (JSON.parse(turn.files) as string[]).map((path) =>
        slashedRelative(place.directory, resolve(place.root, path)),
      ),
    })),
  };
}

/** Undefined if the place has no room. */
export async function digestAt(
  context: Context,
  place: Place,
  since: number,
  viewer: Viewer,
): Promise<Digest | undefined> {
  const room = await viewRoom(context, place);
  return room && digestOf(context, room, place, since, viewer);
}

export async function digestOfRoom(context: Context, key: number, since: number, viewer: Viewer): Promise<Digest> {
  const room = await context.store.read((tx) => getRoom(tx, key));
  return digestOf(context, room, placeOfRoom(room), since, viewer);
}

/** The tasks that were done in a digest's time, the oldest first. */
export function doneIn({ tasks, since }: Digest): ListedTask[] {
  return tasks
    .filter(({ state, finishedAt }) => state === 'done' && (finishedAt ?? 0) >= since)
    .sort((a, b) => (a.finishedAt ?? 0) - (b.finishedAt ?? 0));
}

/** Every room that has an agent or an unfinished task, needs the person, or has news since then. The most recent first. */
export async function allDigests(context: Context, since: number, viewer: Viewer): Promise<Digest[]> {
  await tidyIfStale(context);
  const digests: Digest[] = [];
  for (const room of await context.store.read(allRooms)) {
    const digest = await digestOf(context, room, placeOfRoom(room), since, viewer);
    if (
      digest.agents.some(({ active }) => active) ||
      digest.tasks.some(({ finishedAt }) => finishedAt === null || finishedAt >= since) ||
      digest.overlaps.length > 0 ||
      digest.mail.length + digest.leftovers.length + digest.turns.length > 0
    )
      digests.push(digest);
  }
  return digests;
}
