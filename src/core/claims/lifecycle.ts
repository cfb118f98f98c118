import { type Claim, claimId, claimsIn, claimsOf, countClaims, deleteClaim, putClaim } from '../../store/claims.js';
import { type Member, membersOf } from '../../store/members.js';
import { addNote } from '../../store/notes.js';
import { deleteOverlapsOf, deleteOverlapsOfAgentsGoneBy, setOverlapsUntold } from '../../store/overlaps.js';
import type { Tx } from '../../store/store.js';
import { deleteLinePlacesBefore, deleteWaitsOf, placesInLine, updateWait } from '../../store/waits.js';
import type { Lifecycle } from '../lifecycle.js';
import { checkoutId, positionOf, rootOfCheckout } from '../rooms/scope.js';
import { needleOf } from './conflicts.js';
import { endClaims, lapseClaims, lapseClaimsOf } from './lapsing.js';
import { advanceLine, PLACE_KEPT } from './line.js';
import { CONFLICTS_KEPT } from './overlap-workers.js';
import { movePersonClaims } from './person.js';
import { rebase } from './resources.js';

/** Takes a member's claims and places in line to its place in another room. A name that someone holds there cannot come along. */
async function moveClaims(tx: Tx, from: Member, into: Pick<Member, 'room' | 'checkout'>): Promise<void> {
  const [oldRoot, newRoot] = [positionOf(rootOfCheckout(from.checkout)), positionOf(rootOfCheckout(into.checkout))];
  const there = (await claimsIn(tx, into.room)).filter(({ agent }) => agent !== from.agent);
  const lost: Claim[] = [];
  const newIds = new Map<string, string>();
  for (const { holder: _holder, ...claim } of (await claimsIn(tx, from.room)).filter(
    ({ agent }) => agent === from.agent,
  )) {
    const moved = { ...claim, ...rebase(claim, oldRoot, newRoot), room: into.room, checkout: into.checkout };
    if (there.some((other) => other.pattern === moved.pattern)) lost.push(claim);
    else {
      newIds.set(claimId(claim), claimId(moved));
      await deleteClaim(tx, claim);
      await putClaim(tx, moved, needleOf(moved));
    }
  }
  for (const { key, room, agent, resources, blockers } of await placesInLine(tx, tx.now - PLACE_KEPT)) {
    const moves = room === from.room && agent === from.agent;
    await updateWait(tx, key, {
      blockers: blockers.map((id) => newIds.get(id) ?? id),
      ...(moves && { room: into.room, resources: resources.map((resource) => rebase(resource, oldRoot, newRoot)) }),
    });
  }
  await endClaims(tx, lost, 'another agent holds it in your new room', into.room);
}

export const claimsLifecycle: Lifecycle = {
  async agentLeft(tx, room, agent) {
    await setOverlapsUntold(tx, room, agent.key);
    await deleteWaitsOf(tx, 'claim', room, agent.key);
  },

  agentReturned: lapseClaimsOf,

  async agentChangedRoom(tx, from, into) {
    await deleteOverlapsOf(tx, from.room, from.agent);
    await moveClaims(tx, from, into);
  },

  /** A new session gets the agent's mail, but nothing of what the earlier one was working on. */
  async agentReplaced(tx, agent) {
    const claims = await claimsOf(tx, agent.key);
    for (const claim of claims) await deleteClaim(tx, claim);
    const note = `The claims of the earlier session of ${agent.name} have ended.`;
    for (const room of new Set(claims.map((claim) => claim.room))) {
      await addNote(tx, room, agent.key, note);
      await advanceLine(tx, room);
    }
  },

  keepsAgent: async (tx, agent) => (await countClaims(tx, agent.key)) > 0,

  async roomsMerged(tx, merge) {
    const { from, into, locateIn } = merge;
    await movePersonClaims(tx, merge);
    for (const member of await membersOf(tx, from.key)) {
      await deleteOverlapsOf(tx, from.key, member.agent);
      if (!member.present && (await countClaims(tx, member.agent)) === 0) continue;
      await moveClaims(tx, member, {
        room: into.key,
        checkout: checkoutId(member.account, locateIn(member.directory).root),
      });
    }
  },

  async tidy(tx) {
    await lapseClaims(tx);
    await deleteLinePlacesBefore(tx, tx.now - PLACE_KEPT);
    await deleteOverlapsOfAgentsGoneBy(tx, tx.now - CONFLICTS_KEPT);
  },
};
