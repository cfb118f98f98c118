// Whose worktrees are compared.

import { existsSync } from 'node:fs';
import { DAY } from '../../base/clock.js';
import { groupBy } from '../../base/lists.js';
import { findCheckout, hasLinkedWorktrees, isOnSideBranch } from '../../git/checkout.js';
import { inRepositoriesSince, type NamedMember } from '../../store/members.js';
import type { Tx } from '../../store/store.js';
import type { Look } from '../connection.js';

/** How long after its last agent has left a worktree's conflicts are listed. */
export const CONFLICTS_KEPT = DAY;

export type Worker = NamedMember & { top: string; isLinked: boolean; isOnSideBranch: boolean };

export const recentMembers = (tx: Tx, room: number): Promise<NamedMember[]> =>
  inRepositoriesSince(tx, room, tx.now - CONFLICTS_KEPT);

/** A worktree's active agents. If it has none, the last to leave stands for it. */
function standingFor(together: Worker[]): Worker[] {
  const present = together.filter((worker) => worker.present);
  if (present.length === 0) return together.toSorted((a, b) => (b.leftAt ?? 0) - (a.leftAt ?? 0)).slice(0, 1);
  // An agent that is in two rooms of the repository is told in one.
  return [...groupBy(present, ({ agent }) => agent).values()].map(([first]) => first);
}

/** This account's agents in any room of a room's repositories, if one of them works in a linked worktree, or several on a side branch. */
export async function workersAround(tx: Tx, room: number, account: string): Promise<Worker[]> {
  const members = (await recentMembers(tx, room)).filter((member) => member.account === account);
  const local = [...groupBy(members, ({ directory }) => directory)].flatMap(([directory, together]) => {
    // A worktree that was removed may have lain inside the main one, and must not be taken for it.
    const checkout =
      together.some(({ present }) => present) || existsSync(directory) ? findCheckout(directory) : undefined;
    if (!checkout) return [];
    const { top, mainTop } = checkout;
    const facts = { top, isLinked: top !== mainTop, isOnSideBranch: isOnSideBranch(checkout) };
    return together.map((member) => ({ ...member, ...facts }));
  });
  const inOrder = local.sort((a, b) => a.agent - b.agent || a.room - b.room);
  const workers = [...groupBy(inOrder, ({ top }) => top).values()].flatMap(standingFor);
  return [...groupBy(workers, ({ repository }) => repository).values()]
    .filter((peers) => peers.some((peer) => peer.isLinked || (peer.isOnSideBranch && peers.length > 1)))
    .flat();
}

/** A guess from the disk alone, which spares most rooms the question to the store. */
export function mayHaveOverlaps({ place: { checkout }, present }: Look): boolean {
  return checkout !== undefined && (hasLinkedWorktrees(checkout) || (present.length > 1 && isOnSideBranch(checkout)));
}
