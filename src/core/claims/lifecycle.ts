import { claimsIn, claimsOf, countClaims, deleteClaim } from '../../store/claims.js';
import { deleteEditsBefore } from '../../store/edits.js';
import { addNote } from '../../store/notes.js';
import { deleteOverlapsOf } from '../../store/overlaps.js';
import type { Lifecycle } from '../lifecycle.js';
import { DAY } from '../limits.js';
import { endClaims, lapseClaims } from './lapsing.js';

export const claimsLifecycle: Lifecycle = {
  agentLeft: (tx, room, agent) => deleteOverlapsOf(tx, room, agent.key),

  /** A new session gets the agent's mail, but nothing of what the earlier one was working on. */
  async agentReplaced(tx, agent) {
    const claims = await claimsOf(tx, agent.key);
    for (const claim of claims) await deleteClaim(tx, claim);
    const note = `The claims of the earlier session of ${agent.name} have ended. Claim what you need.`;
    for (const room of new Set(claims.map((claim) => claim.room))) await addNote(tx, room, agent.key, note);
  },

  keepsAgent: async (tx, agent) => (await countClaims(tx, agent.key)) > 0,

  async roomsMerged(tx, { from, into }) {
    await endClaims(tx, await claimsIn(tx, from.key), 'init has replaced that room', into.key);
  },

  async tidy(tx) {
    await lapseClaims(tx);
    await deleteEditsBefore(tx, tx.now - DAY);
  },
};
