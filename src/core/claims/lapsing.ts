// Claims that end without being released.

import { HOUR, MINUTE } from '../../base/clock.js';
import { groupBy, someLabels } from '../../base/lists.js';
import { type Agent, bringTimesBack } from '../../store/agents.js';
import { type Claim, claimsOf, deleteClaim, quietHolders } from '../../store/claims.js';
import { addNote } from '../../store/notes.js';
import type { Tx } from '../../store/store.js';
import { timeOfLeaving } from '../agents/presence.js';
import { advanceLine } from './line.js';
import { labelsFor } from './scoped.js';

/** Long enough for a client to be restarted. */
const GRACE = 2 * MINUTE;
const CLAIM_IDLE_LIMIT = HOUR;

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

/** Whether an agent left too long ago for anything to be kept for it. */
export function isLongGone(agent: Agent, now: number): boolean {
  const left = timeOfLeaving(agent, now);
  return left !== null && now - left >= GRACE;
}

/** Why an agent's claims no longer hold, if they do not. This is so from that moment, whether or not anyone has deleted them yet. */
export function lapseOf(agent: Agent, now: number): string | undefined {
  const isIdle = now - agent.actedAt > CLAIM_IDLE_LIMIT;
  if (isIdle && agent.leftAt === null) return 'the claim lapsed after an idle hour';
  return isIdle || isLongGone(agent, now) ? 'the claim lapsed while you were away' : undefined;
}

export async function lapsedHolders(tx: Tx): Promise<Agent[]> {
  return (await quietHolders(tx, tx.now - GRACE, tx.now - CLAIM_IDLE_LIMIT)).filter((agent) => lapseOf(agent, tx.now));
}

export async function lapseClaimsOf(tx: Tx, agent: Agent): Promise<void> {
  const why = lapseOf(agent, tx.now);
  if (why) await endClaims(tx, await claimsOf(tx, agent.key), why);
}

export async function lapseClaims(tx: Tx): Promise<void> {
  await bringTimesBack(tx, tx.now + MINUTE);
  for (const agent of await lapsedHolders(tx)) await lapseClaimsOf(tx, agent);
}

/** For reads, which cannot end a claim. `holders` is what `lapsedHolders` gave. */
export function hasLapsed(claim: { agent: number }, holders: Agent[]): boolean {
  return holders.some(({ key }) => key === claim.agent);
}
