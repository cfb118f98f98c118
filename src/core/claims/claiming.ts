import { BadInput, Refusal } from '../../base/errors.js';
import { figure } from '../../base/text.js';
import { claimsIn, countClaims, type HeldClaim, putClaim, type Resource } from '../../store/claims.js';
import { countUnseenMail } from '../../store/mail.js';
import type { Tx } from '../../store/store.js';
import { checkoutId } from '../config/context.js';
import type { Connection, Visit } from '../connection.js';
import { checkShortText, LIMITS } from '../limits.js';
import { changes } from '../rooms/changes.js';
import { lapseClaims } from './lapsing.js';
import { conflicts, needleOf, parseResources } from './resources.js';

export async function liveClaims(tx: Tx, room: number): Promise<HeldClaim[]> {
  await lapseClaims(tx);
  return claimsIn(tx, room);
}

export function conflicting(claims: HeldClaim[], resources: Resource[]): HeldClaim[] {
  return claims.filter((claim) => resources.some((resource) => conflicts(claim, resource)));
}

export async function checkClaimLimit(tx: Tx, agent: number, whose: string): Promise<void> {
  if ((await countClaims(tx, agent)) > LIMITS.claims) {
    throw new Refusal(
      'limit',
      `resources: that would take ${whose} past the limit of ${figure(LIMITS.claims)} claims.`,
      'Release some, or claim a folder instead.',
      { argument: 'resources' },
    );
  }
}

export interface ClaimRequest {
  resources: string[];
  reason?: string | undefined;
  waitSeconds: number;
  /** Whether mail ends the wait. Its sender may be the holder, waiting for us. */
  heedMail: boolean;
}

export interface ClaimOutcome {
  room: number;
  resources: Resource[];
  /** Empty if all were granted. Otherwise none was. */
  blockers: HeldClaim[];
  /** The agents that are active in the room. */
  present: number[];
  hasMail: boolean;
}

async function tryClaim(tx: Tx, { agent, room, place, present }: Visit, request: ClaimRequest): Promise<ClaimOutcome> {
  const resources = parseResources(place, request.resources);
  const claims = await liveClaims(tx, room.key);
  const blockers = conflicting(
    claims.filter((held) => held.agent !== agent.key),
    resources,
  );
  const hasMail = blockers.length > 0 && request.heedMail && (await countUnseenMail(tx, agent.key)).length > 0;
  const outcome = { room: room.key, resources, blockers, hasMail, present: present.map(({ key }) => key) };
  if (blockers.length > 0) return outcome;
  for (const resource of resources) {
    const held = claims.find(({ pattern }) => pattern === resource.pattern);
    const terms = {
      checkout: checkoutId(agent.account, place.root),
      reason: request.reason ?? held?.reason ?? null,
      since: held?.since ?? tx.now,
    };
    await putClaim(tx, { ...resource, ...terms, room: room.key, agent: agent.key }, needleOf(resource));
  }
  await checkClaimLimit(tx, agent.key, 'you');
  return outcome;
}

/** Takes all of the resources or none. */
export async function claim(
  connection: Connection,
  projectPath: string | undefined,
  request: ClaimRequest,
  signal: AbortSignal,
): Promise<ClaimOutcome> {
  if (request.resources.length === 0)
    throw new BadInput('resources is empty.', 'Name a file, folder, glob or kind:name.', { argument: 'resources' });
  if (request.reason) checkShortText('reason', request.reason);
  const { store } = connection.context;
  const attempt = (): Promise<ClaimOutcome> =>
    connection.visit(projectPath, (tx, visit) => tryClaim(tx, visit, request));
  const isOver = ({ blockers, hasMail }: ClaimOutcome): boolean => blockers.length === 0 || hasMail;
  let outcome = await attempt();
  if (isOver(outcome) || request.waitSeconds === 0) return outcome;
  for await (const _ of changes(store, outcome.room, signal, request.waitSeconds * 1000)) {
    outcome = await attempt();
    if (isOver(outcome)) break;
  }
  return outcome;
}
