// A session's room stays that of the directory it started in. Its checkout follows it into and out of worktrees.

import { existsSync } from 'node:fs';
import { realPath } from '../../base/paths.js';
import { checkoutWithin } from '../../git/checkout.js';
import type { Agent } from '../../store/agents.js';
import type { Member } from '../../store/members.js';
import { inCheckout, type Place } from '../rooms/places.js';
import { checkoutId, rootOfCheckout } from '../rooms/scope.js';

/** Where a member works: where its hook says, or else where it last was. A place that is gone or outside the repository does not count. */
export function currentPlace(start: Place, member: Member | undefined, cwd: string | undefined): Place {
  const { checkout } = start;
  if (!checkout || (start.onDisk && cwd === start.directory)) return start;
  const here = cwd !== undefined && existsSync(cwd) ? checkoutWithin(checkout.repository, realPath(cwd)) : undefined;
  const lastRoot = member?.present ? rootOfCheckout(member.checkout) : start.root;
  // The room's folder need not exist on the branch that the agent has gone to, so this looks upwards from it.
  const current = here ?? (lastRoot === start.root ? checkout : checkoutWithin(checkout.repository, lastRoot));
  return current && current.top !== checkout.top ? inCheckout(start, current) : start;
}

export function hasMoved(member: Member, { account }: Agent, place: Place): boolean {
  // A place that has been deleted says nothing of where the agent is now.
  return place.onDisk && member.checkout !== checkoutId(account, place.root);
}
