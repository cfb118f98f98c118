// The line for claims. Those who are waiting get a resource in order. A place outlasts its wait, but then holds nothing up.

import { MINUTE } from '../../base/clock.js';
import { someLabels } from '../../base/lists.js';
import { type Claim, claimId, claimsIn } from '../../store/claims.js';
import { addNote, deleteUnseenNote } from '../../store/notes.js';
import { getRoom } from '../../store/rooms.js';
import type { Tx } from '../../store/store.js';
import { type AgentsWait, placesInLine, updateWait } from '../../store/waits.js';
import { isStillWaiting } from '../rooms/changes.js';
import { lockScope, type Scope, scopeOf } from '../rooms/scope.js';
import { isVisibleFrom, labelsFor, type Scoped, scoped } from './scoped.js';

export const PLACE_KEPT = 10 * MINUTE;

export interface InLine extends AgentsWait {
  /** Those of its resources that the reader's room can know of. */
  wanted: Scoped[];
  isWaiting: boolean;
}

/** In order of rank. */
export async function lineOf(tx: Tx, scope: Scope): Promise<InLine[]> {
  return (await placesInLine(tx, tx.now - PLACE_KEPT)).flatMap((place) => {
    const room = scope.rooms.find(({ key }) => key === place.room);
    if (!room) return [];
    const wanted = place.resources
      .filter((one) => isVisibleFrom(scope, room, one))
      .map((one) => scoped(scope, one, room));
    return { ...place, wanted, isWaiting: isStillWaiting(place, tx.now) };
  });
}

/** Gives a test of whether nothing that another agent holds is in a place's way any more. */
export async function readFreedom(tx: Tx, scope: Scope): Promise<(place: AgentsWait) => boolean> {
  const claims = (await Promise.all(scope.rooms.map(({ key }) => claimsIn(tx, key)))).flat();
  const holders = new Map(claims.map((claim) => [claimId(claim), claim.agent]));
  return ({ agent, blockers }) => blockers.every((id) => (holders.get(id) ?? agent) === agent);
}

export function namesInLineFor(line: AgentsWait[], claim: Claim): string[] {
  const behind = line.filter(({ agent, blockers }) => agent !== claim.agent && blockers.includes(claimId(claim)));
  return [...new Set(behind.map(({ name }) => name))];
}

async function freeNote(tx: Tx, { room, agent, resources }: AgentsWait): Promise<string> {
  const labels = someLabels(await labelsFor(tx, room, agent, resources));
  return `What you waited for is free now: ${labels}. Claim it if you still need it.`;
}

/** Once the agent has claimed again, the result says how things stand, and a note that it has not yet seen would contradict that. */
export async function withdrawFreeNote(tx: Tx, place: AgentsWait): Promise<void> {
  if (place.told) await deleteUnseenNote(tx, place.room, place.agent, await freeNote(tx, place));
}

/** After claims or waits have ended: lets the waiters try again, and tells the others in line what is free for them. */
export async function advanceLine(tx: Tx, room: number): Promise<void> {
  if ((await placesInLine(tx, tx.now - PLACE_KEPT)).length === 0) return;
  const scope = await scopeOf(tx, await getRoom(tx, room));
  const line = await lineOf(tx, scope);
  if (line.length === 0) return;
  lockScope(tx, scope);
  const free = line.filter(await readFreedom(tx, scope));
  const aboutToBeTaken = new Set(free.filter(({ isWaiting }) => isWaiting).flatMap(({ blockers }) => blockers));
  for (const place of free) {
    if (place.isWaiting) tx.changed(place.room);
    if (place.isWaiting || place.told || place.blockers.some((id) => aboutToBeTaken.has(id))) continue;
    await addNote(tx, place.room, place.agent, await freeNote(tx, place));
    await updateWait(tx, place.key, { told: 1 });
  }
}
