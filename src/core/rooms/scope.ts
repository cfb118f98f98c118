// Protection goes by repository: claims and edits are compared across all the rooms that lie in one.

import { join, posix, sep } from 'node:path';
import { groupBy } from '../../base/lists.js';
import { slashedRelative } from '../../base/paths.js';
import { type Checkout, findCheckout, inMainWorktree } from '../../git/checkout.js';
import { type Member, type RoomInRepository, roomsInRepositories } from '../../store/members.js';
import type { ChatRoom } from '../../store/rooms.js';
import type { Tx } from '../../store/store.js';
import type { Place } from './places.js';

/** A room's top directory in one worktree on one machine. */
export function checkoutId(account: string, root: string): string {
  return `${account}:${root}`;
}

export function rootOfCheckout(id: string): string {
  return id.replace(/^.*?:(?=\/|[A-Za-z]:[\\/]|\\\\)/s, '');
}

export function repositoryId({ machine }: Tx, { repository }: Checkout): string {
  return `${machine}:${repository}`;
}

/** From a room's top directory to the one that a member's paths are relative to. */
export function baseOf({ checkout, directory }: Pick<Member, 'checkout' | 'directory'>): string {
  return checkout === '' ? '' : slashedRelative(rootOfCheckout(checkout), directory);
}

export interface ScopeRoom {
  key: number;
  path: string;
  /** An absolute path with forward slashes, by which the rooms of a scope can be compared. It is never looked up on disk. */
  position: string;
}

export interface Scope {
  own: ScopeRoom;
  /** The own room first. */
  rooms: ScopeRoom[];
  /** The position of the directory that the reader's paths are relative to. */
  base: string;
}

/** A room's stored path is that of the clone that first used it, so where possible this asks a member's own clone. */
function pathInClone(tx: Tx, { path, repository, checkout: id }: RoomInRepository): string {
  const root = rootOfCheckout(id);
  const checkout = id !== '' && repository.startsWith(`${tx.machine}:`) ? findCheckout(root) : undefined;
  return checkout && repositoryId(tx, checkout) === repository ? inMainWorktree(checkout, root) : path;
}

/** A star in a directory's name must not become a wildcard. */
export const positionOf = (path: string): string =>
  posix.join('/', path.split(sep).join('/')).replaceAll('*', '\u2217').normalize();

/** `place` is the reader's. Without one, paths are relative to the room's top. A room that does not exist yet has the key 0. */
export async function scopeOf(tx: Tx, room: Pick<ChatRoom, 'key' | 'path'>, place?: Place): Promise<Scope> {
  const repository = place?.checkout ? repositoryId(tx, place.checkout) : '';
  const rows = await roomsInRepositories(tx, room.key, repository);
  const own = { key: room.key, path: room.path, position: positionOf(place?.path ?? room.path) };
  const others = [
    ...groupBy(
      rows.filter((row) => row.room !== room.key),
      (row) => row.room,
    ).values(),
  ].map((clones): ScopeRoom => {
    const theirs = clones.find((row) => row.repository === repository) ?? clones[0];
    const ours = rows.find((row) => row.room === room.key && row.repository === theirs.repository);
    const from = theirs.repository === repository || !ours ? (place?.path ?? room.path) : pathInClone(tx, ours);
    const offset = posix.relative(positionOf(from), positionOf(pathInClone(tx, theirs)));
    return { key: theirs.room, path: theirs.path, position: posix.resolve(own.position, offset) };
  });
  const base = posix.resolve(own.position, place ? slashedRelative(place.root, place.directory) : '');
  return { own, rooms: [own, ...others], base };
}

export function lockScope(tx: Tx, { rooms }: Scope): void {
  tx.lock(...rooms.map(({ key }) => key));
}

/** The checkout of one of the scope's rooms, in the worktree where the own room has this root. */
function checkoutOfRoom({ own }: Scope, { position }: ScopeRoom, account: string, root: string): string {
  return checkoutId(account, join(root, posix.relative(own.position, position)));
}

export function isInCheckout(
  scope: Scope,
  { room, checkout }: { room: number; checkout: string },
  account: string,
  root: string,
): boolean {
  const its = scope.rooms.find(({ key }) => key === room);
  return its !== undefined && checkout.normalize() === checkoutOfRoom(scope, its, account, root).normalize();
}
