import { Refusal } from '../../base/errors.js';
import { sha256 } from '../../base/hash.js';
import { quote } from '../../base/text.js';
import { allRooms, type ChatRoom, hasRoom, insertRoom, roomById, roomByPath, updateRoom } from '../../store/rooms.js';
import type { Store, Tx } from '../../store/store.js';
import type { Place } from './places.js';

/**
 * A directory keeps its room when the file from `init` arrives (by `git pull`, say), and when it goes again
 * (on an older branch).
 */
export async function findRoom(tx: Tx, place: Place): Promise<ChatRoom | undefined> {
  const room = await roomById(tx, idOf(tx, place));
  return room ?? (place.marker ? roomById(tx, pathId(tx, place)) : roomByPath(tx, place.path));
}

/** The same path on two machines is two projects, until `init` says otherwise. */
function pathId({ machine }: Tx, { path }: Place): string {
  return sha256(machine ? `${machine}:${path}` : path);
}

function idOf(tx: Tx, place: Place): string {
  return place.marker || !tx.machine ? place.roomId : pathId(tx, place);
}

export async function openRoom(tx: Tx, place: Place): Promise<{ room: ChatRoom; created: boolean }> {
  const room = await findRoom(tx, place);
  if (!room) return { room: await insertRoom(tx, idOf(tx, place), place.path), created: true };
  tx.lock(room.key);
  if (!place.marker || room.id === place.roomId) return { room, created: false };
  tx.lock();
  await updateRoom(tx, room.key, { id: place.roomId });
  return { room: { ...room, id: place.roomId }, created: false };
}

/** Reaches a room that no directory leads to any more. */
export async function roomByIdPrefix(tx: Tx, prefix: string): Promise<ChatRoom> {
  const [room, ...others] = (await allRooms(tx)).filter(({ id }) => id.startsWith(prefix));
  if (room && others.length === 0) return room;
  throw new Refusal(
    'not-found',
    `${room ? 'More than one' : 'No'} room's id starts with ${quote(prefix)}.`,
    '`agent-messaging rooms` lists them.',
  );
}

export function messageCount(room: ChatRoom): number {
  return room.lastId - room.firstId + 1;
}

export function shortId({ id }: { id: string }): string {
  return id.slice(0, 12);
}

export function roomExists(store: Store, key: number): Promise<boolean> {
  return store.read((tx) => hasRoom(tx, key));
}

/** Stands for the top of a room that was not reached through a directory. */
export function placeOfRoom({ id: roomId, path }: ChatRoom): Place {
  return {
    roomId,
    path,
    directory: path,
    root: path,
    spelling: path,
    onDisk: false,
    marker: undefined,
    wide: false,
    checkout: undefined,
  };
}
