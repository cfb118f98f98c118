// The person's claims. They never lapse.

import { join, relative } from 'node:path';
import { claimsIn, deleteClaim, putPersonClaim, type Resource } from '../../store/claims.js';
import { PERSON } from '../../store/mail.js';
import { updateRoom } from '../../store/rooms.js';
import type { Tx } from '../../store/store.js';
import type { Actor } from '../actor.js';
import { accountOf } from '../config/context.js';
import type { Merge } from '../lifecycle.js';
import { checkShortText } from '../limits.js';
import type { Place } from '../rooms/places.js';
import { checkoutId, positionOf, repositoryId, rootOfCheckout, scopeOf } from '../rooms/scope.js';
import { liveClaims } from './claiming.js';
import { Comparer } from './comparing.js';
import { needleOf } from './conflicts.js';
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
      const checkout = checkoutId(accountOf(person.settings), place.root);
      for (const { stored, pattern } of resources) {
        const held = claims.find((claim) => claim.pattern === pattern)?.stored;
        const terms = {
          room: room.key,
          checkout,
          reason: reason || (held?.reason ?? null),
          since: held?.since ?? tx.now,
        };
        await putPersonClaim(tx, { ...stored, ...terms }, needleOf(stored), repositoryOf(tx, place));
      }
      await updateRoom(tx, room.key, { usedAt: room.usedAt ?? tx.now });
      return { resources, blockers };
    }),
  );
}

export async function movePersonClaims(tx: Tx, { from, into, root, locateIn }: Merge): Promise<void> {
  for (const claim of (await claimsIn(tx, from.key)).filter(({ agent }) => agent === PERSON)) {
    const oldRoot = rootOfCheckout(claim.checkout);
    const newRoot = join(oldRoot, relative(from.path, into.path));
    const moved = rebase(claim, positionOf(oldRoot), positionOf(newRoot));
    const checkout = claim.checkout.slice(0, -oldRoot.length) + newRoot;
    await deleteClaim(tx, claim);
    await putPersonClaim(
      tx,
      { ...moved, room: into.key, checkout, reason: claim.reason, since: claim.since },
      needleOf(moved),
      repositoryOf(tx, locateIn(root)),
    );
    await updateRoom(tx, into.key, { usedAt: into.usedAt ?? tx.now });
  }
}
