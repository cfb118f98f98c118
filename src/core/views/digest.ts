// What the person who comes back wants to know of a room.

import { resolve } from 'node:path';
import { slashedRelative } from '../../base/paths.js';
import { type FinishedTurn, turnsSince } from '../../store/activity.js';
import { allRooms, type ChatRoom, getRoom } from '../../store/rooms.js';
import { errorFor } from '../agents/activity.js';
import { livingIn } from '../agents/presence.js';
import type { Context } from '../config/context.js';
import { seesWords, type Viewer } from '../config/settings.js';
import type { Place } from '../rooms/places.js';
import { placeOfRoom } from '../rooms/rooms.js';
import type { ListedTask } from '../tasks/board.js';
import { tidyIfStale } from '../upkeep/housekeeping.js';
import { findEndangered } from './endangered.js';
import type { NeedOf } from './need.js';
import { findNeeds, type Needs } from './needs.js';
import { refreshOverlaps } from './overlap-refresh.js';
import { viewRoom } from './room-views.js';
import { refine, type Who, whoIn } from './who.js';

export interface Digest extends Who, Needs {
  path: string;
  settingsProblem: string | undefined;
  /** How far back it goes. */
  since: number;
  /** What paths are spelt from. */
  directory: string;
  turns: (Omit<FinishedTurn, 'files'> & { files: string[] })[];
}

async function digestOf(
  context: Context,
  room: ChatRoom,
  place: Place,
  since: number,
  viewer: Viewer,
): Promise<Digest> {
  const { store, settings } = context;
  await refreshOverlaps(context, room.key);
  // This comes first, since a look that succeeds clears the troubles of earlier ones.
  const endangered = await findEndangered(context, room.key);
  const [who, turns] = await store.read(async (tx) =>
    Promise.all([
      whoIn(tx, { room, place, present: await livingIn(tx, room.key) }, settings, viewer),
      turnsSince(tx, room.key, since),
    ]),
  );
  const showsWords = seesWords(viewer, settings);
  const shown = (text: string | null): string | null => (showsWords ? text : null);
  return {
    ...(await refine(context, who)),
    ...(await findNeeds(context, viewer, endangered, room.key)),
    directory: place.directory,
    path: room.path,
    settingsProblem: settings.problem,
    since,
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

export function filesOf({ directory, paths }: NeedOf<'left' | 'lost'>, digest: Digest): string[] {
  return paths.map((path) => slashedRelative(digest.directory, resolve(directory, path)));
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
      digest.needs.length + digest.turns.length > 0
    )
      digests.push(digest);
  }
  return digests;
}
