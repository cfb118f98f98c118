// Who works in a checkout, as the store has it.
import { steadyNow, withDeadline } from '../../base/clock.js';
import { findCheckout } from '../../git/checkout.js';
import type { Company } from '../../journal/recording.js';
import type { Agent } from '../../store/agents.js';
import { claimsOf } from '../../store/claims.js';
import { workersInRepository } from '../../store/members.js';
import type { Tx } from '../../store/store.js';
import { isActive } from '../agents/presence.js';
import { accountOf, type Context } from '../config/context.js';
import { repositoryId, rootOfCheckout } from '../rooms/scope.js';
import { claimsFromTop, isCovered } from './uncommitted.js';

/** The journal waits no longer than this for the store. */
const PATIENCE_MS = 300;

/** All who work there, or did when they left. */
export async function agentsInCheckout(tx: Tx, account: string, top: string): Promise<Agent[]> {
  const checkout = findCheckout(top);
  const workers = checkout ? await workersInRepository(tx, repositoryId(tx, checkout)) : [];
  return workers.filter((one) => one.account === account && findCheckout(rootOfCheckout(one.checkout))?.top === top);
}

export function readCompany({ store, settings }: Context, top: string): Promise<Company | undefined> {
  const reading = store.read(async (tx): Promise<Company> => {
    const active = (await agentsInCheckout(tx, accountOf(settings), top)).filter((agent) => isActive(agent, tx.now));
    const unhooked = await Promise.all(
      active
        .filter(({ state }) => state === null)
        .map(async ({ key, name }) => ({ name, claims: claimsFromTop(await claimsOf(tx, key), top) })),
    );
    return {
      hasUnhooked: unhooked.length > 0,
      claimant: (path) => unhooked.find(({ claims }) => isCovered(claims, path))?.name,
      hasOther: (agent) => active.some(({ name }) => name !== agent),
    };
  }, steadyNow() + PATIENCE_MS);
  return withDeadline(PATIENCE_MS, (late) => Promise.race([reading.catch(() => undefined), late]));
}
