import { AGENT, AGENTS, type Agent } from './agents.js';
import { columns, insert, update } from './sql.js';
import type { Tx } from './store.js';

export interface Resource {
  kind: 'file' | 'folder' | 'glob' | 'name';
  /** As it is shown. */
  label: string;
  /** As it is compared: in folded case, and for a path from the room's root with a leading slash. */
  pattern: string;
}

export interface Claim extends Resource {
  room: number;
  agent: number;
  /** The machine and worktree in which its holder works. */
  checkout: string;
  reason: string | null;
  since: number;
  /** The id of the holder's subagent that took it. */
  subagent: string | null;
  /** The person is no member, so their claim says which repository its room is in. It is written, and read only for a scope. */
  repository?: string | null;
}

export type HeldClaim = Claim & { holder: string };

const HELD_CLAIMS = `SELECT ${columns<Claim>('claims', ['room', 'pattern', 'kind', 'label', 'agent', 'checkout', 'reason', 'since', 'subagent'])},
  name AS holder FROM claims JOIN agents ON agents.key = claims.agent`;

export function claimsIn(tx: Tx, room: number): Promise<HeldClaim[]> {
  return tx.all(`${HELD_CLAIMS} WHERE room = $1 ORDER BY since, pattern`, room);
}

export function claimsOf(tx: Tx, agent: number): Promise<HeldClaim[]> {
  return tx.all(`${HELD_CLAIMS} WHERE agent = $1 ORDER BY since, pattern`, agent);
}

/** The claims that may cover a file: those whose needle occurs in its path. */
export function claimsNear(tx: Tx, room: number, pattern: string): Promise<HeldClaim[]> {
  return tx.all(`${HELD_CLAIMS} WHERE room = $1 AND (needle = '' OR replace($2, needle, '') <> $2)`, room, pattern);
}

export async function countClaims(tx: Tx, agent: number): Promise<number> {
  return (await tx.get<{ count: number }>('SELECT COUNT(*) AS count FROM claims WHERE agent = $1', agent))?.count ?? 0;
}

export function deleteClaim(tx: Tx, { room, pattern }: Pick<Claim, 'room' | 'pattern'>): Promise<void> {
  tx.changed(room);
  return tx.run('DELETE FROM claims WHERE room = $1 AND pattern = $2', room, pattern);
}

export async function putClaim(tx: Tx, claim: Claim, needle: string): Promise<void> {
  await deleteClaim(tx, claim);
  await insert(tx, 'claims', { ...claim, needle });
}

/** The agents with claims that have left, or have not been heard of or done anything since these times. */
export function quietHolders(tx: Tx, beatBefore: number, actedBefore: number): Promise<Agent[]> {
  return tx.all(
    `SELECT ${AGENT} FROM ${AGENTS} WHERE (left_at IS NOT NULL OR beat_at <= $1 OR acted_at < $2)
     AND EXISTS (SELECT 1 FROM claims WHERE agent = agents.key)`,
    beatBefore,
    actedBefore,
  );
}

export function setCheckoutOfClaims(tx: Tx, room: number, agent: number, checkout: string): Promise<void> {
  return update(tx, 'claims', { room, agent }, { checkout });
}

export const claimId = ({ room, pattern }: Pick<Claim, 'room' | 'pattern'>): string => `${room} ${pattern}`;
