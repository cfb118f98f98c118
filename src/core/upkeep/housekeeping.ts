import { activeAgents } from '../../store/agents.js';
import type { Transactions, Tx } from '../../store/store.js';
import { hasEnded } from '../agents/presence.js';
import { hasLapsedClaims } from '../claims/lapsing.js';
import { CONCEPTS } from './concepts.js';
import { dropEnded } from './leaving.js';

/** With no daemon, the whole store is tidied whenever a session starts or rooms are listed. */
export async function tidy(tx: Tx): Promise<void> {
  tx.lock();
  await dropEnded(tx, await activeAgents(tx));
  for (const concept of CONCEPTS) await concept.tidy?.(tx);
}

/** For those who only watch: takes the write lock only if an agent has died or a claim has lapsed. */
export async function tidyIfStale(store: Transactions): Promise<void> {
  const stale = await store.read(
    async (tx) => (await activeAgents(tx)).some((agent) => hasEnded(agent, tx.now)) || hasLapsedClaims(tx),
  );
  if (stale) await store.write(tidy);
}
