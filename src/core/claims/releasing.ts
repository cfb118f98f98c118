import { join } from 'node:path';
import { BadInput, Refusal } from '../../base/errors.js';
import { someLabels } from '../../base/lists.js';
import { claimId, claimsIn, deleteClaim, type HeldClaim, putClaim, type Resource } from '../../store/claims.js';
import { PERSON } from '../../store/mail.js';
import { getMember, membersOf } from '../../store/members.js';
import type { Tx } from '../../store/store.js';
import { deleteWait, placesInLine } from '../../store/waits.js';
import type { Settings } from '../config/settings.js';
import type { Connection, Look, Visit } from '../connection.js';
import { checkNote } from '../limits.js';
import { type Sent, sendInVisit } from '../mail/sending.js';
import { asRecipient } from '../messages/addressing.js';
import { findByName } from '../messages/names.js';
import type { Recipient } from '../messages/posting.js';
import { unknownAgent } from '../messages/unknown-names.js';
import { baseOf, type Scope, scopeOf } from '../rooms/scope.js';
import { checkClaimLimit, liveClaims } from './claiming.js';
import { type Compare, Comparer } from './comparing.js';
import { needleOf } from './conflicts.js';
import { endClaims, lapseClaims } from './lapsing.js';
import { advanceLine } from './line.js';
import { parseResources } from './resources.js';
import { labelsFor, type ScopedClaim, scoped } from './scoped.js';

export interface ReleaseRequest {
  /** All of the agent's, if not given. */
  resources?: string[] | undefined;
  to?: string | undefined;
  note?: string | undefined;
  /** The id of the subagent that asks. With no resources named, it frees only what it has claimed itself. */
  subagent?: string | undefined;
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

function chooseOwn(
  claims: ScopedClaim[],
  own: ScopedClaim[],
  named: Resource[],
  compare: Compare,
): { freed: ScopedClaim[]; unheld: Resource[] } {
  const files = own.filter(({ kind }) => kind === 'file');
  const covered = named.map((resource) => {
    const below = `${resource.pattern.replace(/\/\*\*$/, '')}/`;
    return [
      ...own.filter(
        ({ pattern }) => pattern === resource.pattern || (resource.kind !== 'name' && pattern.startsWith(below)),
      ),
      ...(resource.kind === 'glob' ? compare(files, [resource]) : []),
    ];
  });
  const freed = new Set(covered.flat());
  const unheld = named.filter((_, index) => covered[index]?.length === 0);
  for (const resource of unheld) {
    const [other] = compare(claims, [resource]);
    if (!other) continue;
    const whose = own.includes(other) ? 'your' : `${other.stored.holder}'s`;
    const fix = own.includes(other)
      ? 'Release that as a whole'
      : `Only ${other.stored.agent === PERSON ? '' : `${other.stored.holder} or `}the person can release it`;
    throw new Refusal(
      'conflict',
      `resources: ${someLabels([resource])} falls under ${whose} claim on ${someLabels([other])}.`,
      `${fix}. Nothing was released.`,
      { argument: 'resources' },
    );
  }
  return { freed: own.filter((held) => freed.has(held)), unheld };
}

async function transferClaims(
  tx: Tx,
  { agent, room }: Visit,
  freed: HeldClaim[],
  kept: Resource[],
  { to = '', note }: ReleaseRequest,
): Promise<Recipient> {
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
      { ...held, agent: heir.key, checkout, reason: note ?? held.reason, since: tx.now, subagent: null },
      needleOf(held),
    );
  }
  await checkClaimLimit(tx, heir.key, heir.name);
  for (const { key, agent: waiter, blockers } of await placesInLine(tx, 0))
    if (waiter === heir.key && blockers.every((id) => freed.some((held) => claimId(held) === id)))
      await deleteWait(tx, key);
  tx.changed(room.key);
  return heir;
}

/** A message to the room is read from many directories. Where they differ, only an absolute path is the same file for all. */
async function labelsForRoom(tx: Tx, { room, place }: Visit, freed: Resource[]): Promise<(Resource | string)[]> {
  const readers = (await membersOf(tx, room.key)).filter(({ present }) => present);
  if (readers.every((member) => baseOf(member) === '')) return freed;
  return freed.map(({ kind, label }) => (kind === 'name' ? label : join(place.root, label)));
}

export async function release(
  connection: Connection,
  projectPath: string | undefined,
  request: ReleaseRequest,
): Promise<Released> {
  const note = checkNote(request.note);
  const given = request.resources
    ? parseResources(await connection.read(projectPath, async (_, { place }) => place), request.resources)
    : [];
  return new Comparer().run((compare) =>
    connection.visitExisting(projectPath, (tx, look) =>
      releaseIn(tx, look, { ...request, note }, given, compare, connection.context.settings),
    ),
  );
}

async function releaseIn(
  tx: Tx,
  { room, ...look }: Look,
  request: ReleaseRequest,
  given: Resource[],
  compare: Compare,
  settings: Settings,
): Promise<Released> {
  const { note } = request;
  if (!room) return { room, freed: [], kept: [], unheld: given };
  const visit = { ...look, room };
  const scope = await scopeOf(tx, room, look.place);
  const claims = await liveClaims(tx, scope);
  // What it holds in another room of the repository it can release by name.
  const own = claims.filter(
    ({ stored, otherRoom }) => stored.agent === look.agent.key && (!otherRoom || (given.length > 0 && !request.to)),
  );
  const { freed, unheld } =
    given.length > 0
      ? chooseOwn(
          claims,
          own,
          given.map((resource) => scoped(scope, resource)),
          compare,
        )
      : { freed: own.filter(({ stored }) => !request.subagent || stored.subagent === request.subagent), unheld: [] };
  const kept = compare(
    own.filter((held) => !freed.includes(held)),
    freed,
  );
  const rows = freed.map(({ stored }) => stored);
  const heir =
    request.to === undefined ? undefined : await transferClaims(tx, visit, rows, kept, { to: request.to, note });
  if (!heir) for (const row of rows) await deleteClaim(tx, row);
  await advanceLine(tx, room.key);
  const released = { room: room.key, freed, unheld, kept };
  if (!heir && (note === undefined || freed.length === 0)) return released;

  const labels = await (heir ? labelsFor(tx, room.key, heir.key, rows) : labelsForRoom(tx, visit, rows));
  // In backticks, so that a folder such as @all mentions nobody.
  const content = `${heir ? 'Handed over to you' : 'Released'}: \`${someLabels(labels, 20)}\`.${note ? ` ${note}` : ''}`;
  return {
    ...released,
    sent: await sendInVisit(tx, visit, { content, to: heir && [heir.name] }, settings),
  };
}

const BY_THE_PERSON = 'the person released it';

export async function freePattern(tx: Tx, room: number, pattern: string, holder?: string): Promise<void> {
  await lapseClaims(tx);
  const held = (await claimsIn(tx, room)).filter(
    (claim) => claim.pattern === pattern && (holder ?? claim.holder) === claim.holder,
  );
  if (held.length === 0) throw new Refusal('not-found', 'That claim has ended already.', '');
  await endClaims(tx, held, BY_THE_PERSON);
}

export interface Freed {
  freed: ScopedClaim[];
  /** Other claims that still cover some of it. */
  kept: ScopedClaim[];
}

/** The person frees the claims that stand in the way of these resources, whoever holds them. */
export async function freeConflicting(tx: Tx, scope: Scope, given: Resource[], compare: Compare): Promise<Freed> {
  const claims = await liveClaims(tx, scope);
  const resources = given.map((resource) => scoped(scope, resource));
  const freed = new Set(
    resources.flatMap((resource) => {
      const exact = claims.filter(({ pattern }) => pattern === resource.pattern);
      const found = exact.length > 0 ? exact : compare(claims, [resource]);
      if (found.length > 0) return found;
      throw new Refusal(
        'not-found',
        `Nobody holds ${someLabels([resource])}, so nothing was released.`,
        '`agent-messaging who` lists the claims.',
      );
    }),
  );
  await endClaims(
    tx,
    [...freed].map(({ stored }) => stored),
    BY_THE_PERSON,
  );
  return {
    freed: [...freed],
    kept: compare(
      claims.filter((held) => !freed.has(held)),
      resources,
    ),
  };
}
