// Resources and claims of several rooms, brought into one frame.

import { posix } from 'node:path';
import { claimsIn, type HeldClaim, type Resource } from '../../store/claims.js';
import { getMember } from '../../store/members.js';
import type { Tx } from '../../store/store.js';
import { baseOf, positionOf, rootOfCheckout, type Scope, type ScopeRoom } from '../rooms/scope.js';
import { rebase } from './resources.js';

/** `pattern` can be compared with any other of its scope, and `label` is as the reader can pass it back. */
export interface Scoped<T extends Resource = Resource> extends Resource {
  /** As its own room stores it. */
  stored: T;
}

export interface ScopedClaim extends Scoped<HeldClaim> {
  /** The path of its room, if that is not the reader's. The reader must then be shown no text from it, such as its reason. */
  otherRoom: string | undefined;
}

/** Ports and databases belong to the machine or the repository. Other names mean what one room agrees. */
const SHARED_NAME = /^(port|db):/;

export function isVisibleFrom(scope: Scope, room: ScopeRoom, { kind, pattern }: Resource): boolean {
  return room === scope.own || kind !== 'name' || SHARED_NAME.test(pattern);
}

export function scoped<T extends Resource>(scope: Scope, stored: T, room = scope.own): Scoped<T> {
  const { kind, pattern } = rebase(stored, room.position, '/');
  return { kind, pattern, label: rebase(stored, room.position, scope.base).label, stored };
}

/** The claims of all the scope's rooms, or with `fetch`, some of each room's. */
export async function claimsInScope(
  tx: Tx,
  scope: Scope,
  fetch = (room: ScopeRoom): Promise<HeldClaim[]> => claimsIn(tx, room.key),
): Promise<ScopedClaim[]> {
  const lists = await Promise.all(
    scope.rooms.map(async (room) =>
      (await fetch(room))
        .filter((claim) => isVisibleFrom(scope, room, claim))
        .map((claim) => ({ ...scoped(scope, claim, room), otherRoom: room === scope.own ? undefined : room.path })),
    ),
  );
  return lists.flat();
}

/** Resources of a room, as one of its members can pass them back. */
export async function labelsFor(tx: Tx, room: number, agent: number, resources: Resource[]): Promise<Resource[]> {
  const member = await getMember(tx, room, agent);
  if (!member) return resources;
  const root = positionOf(rootOfCheckout(member.checkout));
  return resources.map((resource) => rebase(resource, root, posix.resolve(root, baseOf(member))));
}
