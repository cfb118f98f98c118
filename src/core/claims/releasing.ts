import { BadInput, Refusal } from '../../base/errors.js';
import { someLabels } from '../../base/lists.js';
import { deleteClaim, type HeldClaim, putClaim, type Resource } from '../../store/claims.js';
import { getMember, membersOf } from '../../store/members.js';
import type { Store, Tx } from '../../store/store.js';
import type { Connection, Visit } from '../connection.js';
import { checkShortText } from '../limits.js';
import { type Sent, sendInVisit } from '../mail/sending.js';
import { asRecipient, unknownAgent } from '../messages/addressing.js';
import { findByName } from '../messages/names.js';
import { checkClaimLimit, conflicting, liveClaims } from './claiming.js';
import { endClaims } from './lapsing.js';
import { conflicts, needleOf, parseResources } from './resources.js';

export interface ReleaseRequest {
  /** All of the agent's, if not given. */
  resources?: string[] | undefined;
  to?: string | undefined;
  note?: string | undefined;
}

export interface Released {
  room: number | undefined;
  freed: Resource[];
  /** Named, but held by nobody. */
  unheld: Resource[];
  /** Other claims of the agent that still cover some of what was freed. */
  kept: Resource[];
  /** The mail that told of a hand-over, or the note to the room. */
  sent?: Sent | undefined;
}

function chooseOwn(claims: HeldClaim[], agent: number, named: Resource[]): { freed: HeldClaim[]; unheld: Resource[] } {
  const own = claims.filter((held) => held.agent === agent);
  if (named.length === 0) return { freed: own, unheld: [] };
  const covers = (resource: Resource, held: HeldClaim): boolean =>
    held.pattern === resource.pattern ||
    (resource.kind !== 'name' && held.pattern.startsWith(`${resource.pattern.replace(/\/\*\*$/, '')}/`)) ||
    (resource.kind === 'glob' && held.kind === 'file' && conflicts(resource, held));
  const unheld = named.filter((resource) => !own.some((held) => covers(resource, held)));
  for (const resource of unheld) {
    const [other] = conflicting(claims, [resource]);
    if (!other) continue;
    const fix = other.agent === agent ? 'Release that as a whole' : `Only ${other.holder} or the person can release it`;
    throw new Refusal(
      'conflict',
      `resources: ${someLabels([resource])} falls under ${other.agent === agent ? 'your' : `${other.holder}'s`} claim on ${someLabels([other])}.`,
      `${fix}. Nothing was released.`,
      { argument: 'resources' },
    );
  }
  return { freed: own.filter((held) => named.some((resource) => covers(resource, held))), unheld };
}

async function transferClaims(
  tx: Tx,
  { agent, room }: Visit,
  freed: HeldClaim[],
  kept: HeldClaim[],
  { to = '', note }: ReleaseRequest,
): Promise<string> {
  const agents = (await membersOf(tx, room.key)).map(asRecipient);
  const heir = findByName(agents, to);
  if (!heir) throw unknownAgent('to', to, agents);
  if (heir.key === agent.key)
    throw new BadInput('to names yourself.', 'Name the agent that takes over, or leave it out.', { argument: 'to' });
  if (!heir.active)
    throw new Refusal(
      'conflict',
      `to: ${heir.name} is away, so the claim would lapse.`,
      'Release it without "to", and send mail.',
      { argument: 'to' },
    );
  if (freed.length === 0)
    throw new Refusal('not-found', 'resources: you hold nothing of that to hand over.', 'Claim it first.', {
      argument: 'resources',
    });

  if (kept.length > 0)
    throw new Refusal(
      'conflict',
      `resources: you would still hold ${someLabels(kept)}, which conflicts with that.`,
      'Hand it over too, or release it first.',
      { argument: 'resources' },
    );

  const checkout = (await getMember(tx, room.key, heir.key))?.checkout ?? '';
  for (const { holder: _holder, ...held } of freed) {
    await putClaim(
      tx,
      { ...held, agent: heir.key, checkout, reason: note ?? held.reason, since: tx.now },
      needleOf(held),
    );
  }
  await checkClaimLimit(tx, heir.key, heir.name);
  return heir.name;
}

export function release(
  connection: Connection,
  projectPath: string | undefined,
  request: ReleaseRequest,
): Promise<Released> {
  const note = request.note?.trim() ? checkShortText('note', request.note) : undefined;
  return connection.look(projectPath, async (tx, { room, ...look }) => {
    const named = parseResources(look.place, request.resources ?? []);
    if (!room) return { room, freed: [], kept: [], unheld: named };
    const visit = { ...look, room };
    const claims = await liveClaims(tx, room.key);
    const { freed, unheld } = chooseOwn(claims, look.agent.key, named);
    const kept = conflicting(
      claims.filter((held) => held.agent === look.agent.key && !freed.includes(held)),
      freed,
    );
    const heir =
      request.to === undefined ? undefined : await transferClaims(tx, visit, freed, kept, { to: request.to, note });
    if (heir === undefined) for (const held of freed) await deleteClaim(tx, held);
    // In backticks, so that a folder such as @all mentions nobody.
    const content = `${heir ? 'Handed over to you' : 'Released'}: \`${someLabels(freed, 20)}\`.${note ? ` ${note}` : ''}`;
    const tells = heir !== undefined || (note !== undefined && freed.length > 0);
    const sent = tells
      ? await sendInVisit(
          tx,
          visit,
          { content, to: heir === undefined ? undefined : [heir] },
          connection.context.settings,
        )
      : undefined;
    return { room: room.key, freed, unheld, sent, kept };
  });
}

const BY_THE_PERSON = 'the person released it';

/** The person frees one claim, named by its pattern. */
export function freeClaim(store: Store, room: number, pattern: string): Promise<void> {
  return store.write(async (tx) => {
    const held = (await liveClaims(tx, room)).filter((claim) => claim.pattern === pattern);
    if (held.length === 0) throw new Refusal('not-found', 'That claim has ended already.', '');
    await endClaims(tx, held, BY_THE_PERSON);
  });
}

/** The person frees the claims that stand in the way of these resources, whoever holds them. */
export async function freeConflicting(tx: Tx, room: number | undefined, resources: Resource[]): Promise<Freed> {
  const claims = room === undefined ? [] : await liveClaims(tx, room);
  const freed = resources.flatMap((resource) => {
    const exact = claims.filter(({ pattern }) => pattern === resource.pattern);
    const found = exact.length > 0 ? exact : conflicting(claims, [resource]);
    if (found.length === 0)
      throw new Refusal(
        'not-found',
        `Nobody holds ${someLabels([resource])}, so nothing was released.`,
        '`agent-messaging who` lists the claims.',
      );
    return found;
  });
  await endClaims(tx, [...new Set(freed)], BY_THE_PERSON);
  return {
    freed: [...new Set(freed)],
    kept: conflicting(
      claims.filter((held) => !freed.includes(held)),
      resources,
    ),
  };
}

export interface Freed {
  freed: HeldClaim[];
  /** Other claims that still cover some of it. */
  kept: HeldClaim[];
}
