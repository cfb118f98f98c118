// Claims that end without being released.

import { groupBy, someLabels } from '../../base/lists.js';
import { type Agent, bringTimesBack } from '../../store/agents.js';
import type { Claim } from '../../store/claims.js';
import { claimsOf, deleteClaim, holdersGoneOrIdle } from '../../store/claims.js';
import { addNote } from '../../store/notes.js';
import type { Tx } from '../../store/store.js';
import { HOUR, MINUTE } from '../limits.js';
import { advanceLine } from './line.js';
import { labelsFor } from './scoped.js';

/** Long enough for a client to be restarted. */
const GRACE = 2 * MINUTE;
export const CLAIM_IDLE_LIMIT = HOUR;

/** Ends claims, and tells each holder why, in the claim's room or in `tellIn`. */
export async function endClaims(tx: Tx, claims: Claim[], why: string, tellIn?: number): Promise<void> {
  for (const claim of claims) await deleteClaim(tx, claim);
  for (const group of groupBy(claims, ({ room, agent }) => `${room} ${agent}`).values()) {
    const [{ room, agent }] = group;
    const labels = someLabels(await labelsFor(tx, room, agent, group));
    await addNote(tx, tellIn ?? room, agent, `You no longer hold ${labels}: ${why}. Claim again before you go on.`);
    await advanceLine(tx, room);
  }
}

function lapsedHolders(tx: Tx): Promise<Agent[]> {
  return holdersGoneOrIdle(tx, tx.now - GRACE, tx.now - CLAIM_IDLE_LIMIT);
}

export async function hasLapsedClaims(tx: Tx): Promise<boolean> {
  return (await lapsedHolders(tx)).length > 0;
}

export async function lapseClaims(tx: Tx): Promise<void> {
  await bringTimesBack(tx, tx.now + MINUTE);
  for (const { key, leftAt } of await lapsedHolders(tx)) {
    await endClaims(
      tx,
      await claimsOf(tx, key),
      leftAt === null ? 'the claim lapsed after an idle hour' : 'the claim lapsed while you were away',
    );
  }
}
