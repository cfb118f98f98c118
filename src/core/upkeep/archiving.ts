// A whole room, to and from a room file: its messages, tasks and pins.

import { BadInput, Refusal } from '../../base/errors.js';
import { isRecord } from '../../base/files.js';
import { pinsIn } from '../../store/pins.js';
import type { ChatRoom } from '../../store/rooms.js';
import { exportMessages, type RoomExport } from '../archive/exporting.js';
import { addRoomFile, type Progress } from '../archive/importing.js';
import { cannotImport, excess, type RoomFile } from '../archive/room-file.js';
import type { Context } from '../config/context.js';
import { LIMITS } from '../limits.js';
import { adoptPins, type PinJson, pinFromJson, pinJson } from '../pins/archiving.js';
import { briefAgain } from '../pins/lifecycle.js';
import { tooManyPins } from '../pins/pins.js';
import type { Place } from '../rooms/places.js';
import { openRoom } from '../rooms/rooms.js';
import { checkTaskLimit } from '../tasks/adding.js';
import { adoptTasks, type Portable, type TaskJson, taskFromJson, taskJson } from '../tasks/archiving.js';
import { listBoard, readBoard } from '../tasks/board.js';

export interface Counts {
  messages: number;
  tasks: number;
  pins: number;
}

/** A room with no tasks or no pins has no key for them. `lost` holds the numbers of the messages that damage kept out. */
export async function exportRoom(
  context: Context,
  room: ChatRoom,
): Promise<{ file: RoomExport & { tasks?: TaskJson[]; pins?: PinJson[] }; lost: number[] }> {
  const { file, lost } = await exportMessages(context, room);
  const [board, pins] = await context.store.read((tx) => Promise.all([readBoard(tx, room), pinsIn(tx, room.key)]));
  const tasks = await listBoard(board);
  return {
    file: {
      ...file,
      ...(tasks.length > 0 && { tasks: tasks.map(taskJson) }),
      ...(pins.length > 0 && { pins: pins.map(pinJson) }),
    },
    lost,
  };
}

function listOf<T>(file: RoomFile, key: 'tasks' | 'pins', read: (value: unknown) => T): T[] {
  return file[key].map((value, index) => {
    try {
      return read(value);
    } catch (error) {
      if (!(error instanceof BadInput)) throw error;
      throw cannotImport(
        file.file,
        `in entry ${index + 1} of its "${key}", ${error.problem.replace(/\.$/, '')}`,
        error,
      );
    }
  });
}

/** Each resource is looked up on the disk, so they are counted first. Braces can make more of them, so they are counted again. */
function tasksOf(file: RoomFile, top: Place): Portable[] {
  const check = (resources: number): void => {
    const problem = excess('resources', resources);
    if (problem) throw cannotImport(file.file, problem, undefined);
  };
  const written = file.tasks.map((task) => (isRecord(task) && Array.isArray(task.resources) ? task.resources : []));
  check(written.reduce((sum, { length }) => sum + length, 0));
  let found = 0;
  return listOf(file, 'tasks', (value) => {
    const task = taskFromJson(value, top);
    found += task.resources.length;
    check(found);
    return task;
  });
}

/** All or nothing. Returns what was new. */
export async function importRoomFile(
  { store, settings }: Context,
  file: RoomFile,
  place: Place,
  onProgress?: Progress,
): Promise<Counts> {
  const tasks = tasksOf(file, { ...place, directory: place.root });
  const pins = listOf(file, 'pins', pinFromJson);
  return store.write(async (tx) => {
    const { room } = await openRoom(tx, place);
    const messages = await addRoomFile(tx, room, file, settings, onProgress);
    const added = {
      messages,
      tasks: (await adoptTasks(tx, room.key, tasks)).size,
      pins: (await adoptPins(tx, room.key, pins)).length,
    };
    try {
      if (added.tasks > 0) await checkTaskLimit(tx, room.key);
      if (added.pins > 0 && (await pinsIn(tx, room.key)).length > LIMITS.pins) throw tooManyPins();
    } catch (error) {
      const isLimit = error instanceof Refusal && error.code === 'limit';
      throw isLimit ? cannotImport(file.file, error.problem.replace(/^That(.*)\.$/, 'that$1'), error) : error;
    }
    if (added.pins > 0) await briefAgain(tx, room.key);
    return added;
  });
}
