// Creating a room on first use, with the history that mcp_agent_messenging left for it.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../../base/errors.js';
import { sha256 } from '../../base/hash.js';
import { visible } from '../../base/text.js';
import { type ChatRoom, getRoom } from '../../store/rooms.js';
import type { Tx } from '../../store/store.js';
import type { Context } from '../config/context.js';
import { keepMachineName } from '../config/machine.js';
import { keepMarkerOfProject } from '../config/project-store.js';
import type { Settings } from '../config/settings.js';
import type { Place } from '../rooms/places.js';
import { findRoom, openRoom } from '../rooms/rooms.js';

export interface Opening {
  place: Place;
  /** What to import if the room is new. */
  roomFile?: { file: string; addTo(tx: Tx, room: ChatRoom): Promise<number> };
  /** Why a room file that is there cannot be imported. */
  problem?: string;
}

/** All that a first entry needs from the disk, done before any lock is taken. */
export async function prepareOpening({ store, settings }: Context, place: Place): Promise<Opening> {
  keepMachineName(settings);
  keepMarkerOfProject(settings.home, place);
  // The file is named after the path as its writer was given it, which need not be the canonical one.
  const file = [place.spelling, place.directory, place.path, `${place.directory}/`]
    .map((path) => join(settings.cwd, 'data', `${sha256(path)}.json.gz`))
    .find(existsSync);
  if (file === undefined || (await store.read((tx) => findRoom(tx, place)))) return { place };
  try {
    // Loaded only here, since few rooms have such a file.
    const [{ readRoomFile }, { addRoomFile }] = await Promise.all([import('./room-file.js'), import('./importing.js')]);
    const read = await readRoomFile(file);
    return { place, roomFile: { file, addTo: (tx, room) => addRoomFile(tx, room, read, settings) } };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return {
      place,
      problem: `${error.message} The room starts empty; \`agent-messaging import\` can add a sound copy later.`,
    };
  }
}

/** Adds to `remarks` what the caller should be told about a room that it created. */
export async function openPreparedRoom(
  tx: Tx,
  opening: Opening,
  settings: Settings,
  remarks: string[],
): Promise<ChatRoom> {
  const { place, roomFile, problem } = opening;
  const { room, created } = await openRoom(tx, place);
  if (settings.urlOf(place.directory) !== settings.url) {
    remarks.push(
      `Warning: ${visible(place.path)} is on another store than your project, so its agents are not in this room and will not hear you.`,
    );
  }
  if (!created) return room;
  if (!place.onDisk)
    remarks.push(`Created a room for ${visible(place.directory)}, a path that is not on disk. Check its spelling.`);
  if (problem) remarks.push(problem);
  if (!roomFile) return room;
  const added = await roomFile.addTo(tx, room);
  remarks.push(`Imported ${added} earlier message(s) from ${visible(roomFile.file)}.`);
  return getRoom(tx, room.key);
}
