// A room's tasks and pins, for the person.

import { type Pin, pinsIn } from '../../store/pins.js';
import type { ChatRoom } from '../../store/rooms.js';
import type { Context } from '../config/context.js';
import type { Place } from '../rooms/places.js';
import { type ListedTask, listBoard, readBoard } from '../tasks/board.js';

export async function viewTasks({ store }: Context, room: ChatRoom, place?: Place): Promise<ListedTask[]> {
  return listBoard(await store.read((tx) => readBoard(tx, room, place)));
}

export function viewPins({ store }: Context, room: ChatRoom): Promise<Pin[]> {
  return store.read((tx) => pinsIn(tx, room.key));
}
