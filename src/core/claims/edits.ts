// What an agent is about to edit, against claims and what its peers have just edited.

import { join, posix } from 'node:path';
import { absolutePath } from '../../base/paths.js';
import { claimsNear } from '../../store/claims.js';
import { type Edit, editorsOf, recordEdit } from '../../store/edits.js';
import type { Tx } from '../../store/store.js';
import { hasEnded } from '../agents/presence.js';
import type { Connection, Visit } from '../connection.js';
import { MINUTE } from '../limits.js';
import type { Scope } from '../rooms/scope.js';
import { checkoutId, scopeOf } from '../rooms/scope.js';
import { lapseClaims } from './lapsing.js';
import { fileResource, inRoom, rebase } from './resources.js';
import type { ScopedClaim } from './scoped.js';
import { claimsInScope, conflicting, scoped } from './scoped.js';

const RECENT = 10 * MINUTE;

export interface ClaimedFile {
  path: string;
  claim: ScopedClaim;
}

export interface EditCheck {
  /** Claimed in the same checkout. If there is one, the whole edit is denied. */
  denied: ClaimedFile[];
  claimedElsewhere: ClaimedFile[];
  justEdited: { path: string; by: string }[];
}

/** `paths` may be relative to `cwd`. Files outside the room's repository are not checked. */
export function checkEdit(connection: Connection, paths: string[], cwd: string | undefined): Promise<EditCheck> {
  return connection.visit(undefined, (tx, visit) => checkFiles(tx, visit, paths, cwd ?? visit.place.directory));
}

/** One file that is about to be edited. */
interface Target {
  /** As the agent can pass it back. */
  path: string;
  /** How each room of the scope knows the file. */
  inRooms: Map<number, Omit<Edit, 'agent'>>;
  /** The claims that cover it, the agent's own too. */
  claims: ScopedClaim[];
}

async function targetOf(tx: Tx, { agent, place }: Visit, scope: Scope, absolute: string): Promise<Target | undefined> {
  const found = inRoom(place, absolute);
  if (!found) return undefined;
  const file = scoped(scope, fileResource(found.path));
  const inRooms = new Map(
    scope.rooms.map(({ key, position }) => {
      const checkout = checkoutId(agent.account, join(found.root, posix.relative(scope.own.position, position)));
      return [key, { room: key, checkout, pattern: rebase(file.stored, scope.own.position, position).pattern }];
    }),
  );
  const near = await claimsInScope(tx, scope, ({ key }) => claimsNear(tx, key, inRooms.get(key)?.pattern ?? ''));
  return { path: file.label, inRooms, claims: conflicting(near, [file]) };
}

async function checkFiles(tx: Tx, visit: Visit, paths: string[], cwd: string): Promise<EditCheck> {
  const { agent, room, place } = visit;
  await lapseClaims(tx);
  const scope = await scopeOf(tx, room, place);
  const targets = (
    await Promise.all([...new Set(paths)].map((path) => targetOf(tx, visit, scope, absolutePath(path, cwd))))
  ).filter((target) => target !== undefined);
  const isPeers = ({ stored }: ScopedClaim): boolean => stored.agent !== agent.key;
  const denied = targets.flatMap(({ path, claims, inRooms }) => {
    const isHere = ({ stored }: ScopedClaim): boolean =>
      stored.checkout.normalize() === inRooms.get(stored.room)?.checkout.normalize();
    const claim = claims.filter(isPeers).find(isHere);
    return claim ? { path, claim } : [];
  });
  const check: EditCheck = { denied, claimedElsewhere: [], justEdited: [] };
  if (denied.length > 0) return check;

  const isRecent = (time: number): boolean => Math.abs(tx.now - time) <= RECENT;
  for (const { path, claims, inRooms } of targets) {
    const editors = (await Promise.all([...inRooms.values()].map((edit) => editorsOf(tx, edit)))).flat();
    const warnedAt = editors.find(({ key }) => key === agent.key)?.warnedAt ?? 0;
    const peer = editors.find(
      (one) => one.key !== agent.key && one.leftAt === null && isRecent(one.editedAt) && !hasEnded(one, tx.now),
    );
    const claim = claims.find(isPeers);
    const warns = !isRecent(warnedAt) && (claim !== undefined || (peer !== undefined && claims.length === 0));
    if (warns && claim) check.claimedElsewhere.push({ path, claim });
    else if (warns && peer) check.justEdited.push({ path, by: peer.name });
    const edit = inRooms.get(room.key);
    if (edit) await recordEdit(tx, { ...edit, agent: agent.key }, warns ? tx.now : warnedAt);
  }
  return check;
}
