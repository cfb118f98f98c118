// The person's claims. They never lapse.

import { join, relative } from 'node:path';
import { claimsIn, deleteClaim, putClaim, type Resource } from '../../store/claims.js';
import { PERSON } from '../../store/mail.js';
import { updateRoom } from '../../store/rooms.js';
import type { Tx } from '../../store/store.js';
import type { Actor } from '../actor.js';
import { accountOf } from '../config/context.js';
import type { Merge } from '../lifecycle.js';
import { checkShortText } from '../limits.js';
import type { Place } from '../rooms/places.js';
import { checkoutId, positionOf, repositoryId, rootOfCheckout, scopeOf } from '../rooms/scope.js';
import { hold, liveClaims } from './claiming.js';
import { Comparer } from './comparing.js';
import { needleOf } from './conflicts.js';
import { endClaims } from './lapsing.js';
import { parseResources, rebase } from './resources.js';
import { type ScopedClaim, scoped } from './scoped.js';

const repositoryOf = (tx: Tx, { checkout }: Place): string | null => (checkout ? repositoryId(tx, checkout) : null);

/** Takes all of the resources, or none if there are `blockers`. */
export async function claimAsPerson(
  person: Actor,
  given: string[],
  reason: string | undefined,
): Promise<{ resources: Resource[]; blockers: ScopedClaim[] }> {
  const parsed = parseResources(await person.place(), given, 'resource');
  if (reason) checkShortText('reason', reason);
  return new Comparer().run((compare) =>
    person.write(async (tx, { room, place }) => {
      const scope = await scopeOf(tx, room, place);
      const resources = parsed.map((resource) => scoped(scope, resource));
      const claims = await liveClaims(tx, scope);
      const blockers = compare(
        claims.filter(({ stored }) => stored.agent !== PERSON),
        resources,
      );
      if (blockers.length > 0) return { resources, blockers };
      const checkout = checkoutId(accountOf(person.context.settings), place.root);
      const holder = { room: room.key, agent: PERSON, checkout, repository: repositoryOf(tx, place) };
      await hold(tx, holder, resources, claims, { reason: reason || undefined });
      await updateRoom(tx, room.key, { usedAt: room.usedAt ?? tx.now });
      return { resources, blockers };
    }),
  );
}

export async function movePersonClaims(tx: Tx, { from, into, root, locateIn }: Merge): Promise<void> {
  const [old, there] = await Promise.all([claimsIn(tx, from.key), claimsIn(tx, into.key)]);
  const theirs = there.filter(({ agent }) => agent !== PERSON);
  for (const { holder: _holder, ...claim } of old.filter(({ agent }) => agent === PERSON)) {
    const repository = repositoryOf(tx, locateIn(root));
    const oldRoot = rootOfCheckout(claim.checkout);
    const newRoot = join(oldRoot, relative(from.path, into.path));
    const moved = rebase(claim, positionOf(oldRoot), positionOf(newRoot));
    const checkout = claim.checkout.slice(0, -oldRoot.length) + newRoot;
    await deleteClaim(tx, claim);
    const taken = theirs.filter(({ pattern }) => pattern === moved.pattern);
    await endClaims(tx, taken, 'the person holds it');
    await putClaim(tx, { ...claim, ...moved, room: into.key, checkout, repository }, needleOf(moved));
    await updateRoom(tx, into.key, { usedAt: into.usedAt ?? tx.now });
  }
}
