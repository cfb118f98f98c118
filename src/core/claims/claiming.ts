import { BadInput, Refusal } from '../../base/errors.js';
import { figure } from '../../base/text.js';
import { activeAgents } from '../../store/agents.js';
import { type Claim, claimId, countClaims, putClaim, type Resource } from '../../store/claims.js';
import { countUnseenMail, PERSON } from '../../store/mail.js';
import type { Tx } from '../../store/store.js';
import { deleteWait, insertWait, updateWait } from '../../store/waits.js';
import { hasEnded } from '../agents/presence.js';
import type { Connection, Visit } from '../connection.js';
import { checkShortText, LIMITS } from '../limits.js';
import { keepTrying, waitingFor } from '../rooms/changes.js';
import { checkoutId, lockScope, positionOf, type Scope, scopeOf } from '../rooms/scope.js';
import { type Compare, Comparer } from './comparing.js';
import { needleOf } from './conflicts.js';
import { lapseClaims } from './lapsing.js';
import { advanceLine, type InLine, lineOf, namesInLineFor, readFreedom, withdrawFreeNote } from './line.js';
import { type CommitMeanwhile, Meanwhile } from './meanwhile.js';
import { parseResources, rebase } from './resources.js';
import { claimsInScope, type Scoped, type ScopedClaim, scoped } from './scoped.js';

/** Locks the scope's rooms, so that what this returns stays true. */
export async function liveClaims(tx: Tx, scope: Scope): Promise<ScopedClaim[]> {
  lockScope(tx, scope);
  await lapseClaims(tx);
  return claimsInScope(tx, scope);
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
  /** The id of the subagent that asks. */
  subagent?: string | undefined;
}

export interface Blocker extends ScopedClaim {
  holderIsAway: boolean;
  /** The names of those in line for it, in order. */
  line: string[];
}

export interface ClaimOutcome {
  room: number;
  resources: Resource[];
  /** All were granted, or none. */
  granted: boolean;
  blockers: Blocker[];
  /** Those who are about to get some of it, because they waited first. */
  ahead: string[];
  hasMail: boolean;
  /** Its place in line, from 1. Only a wait takes that place. */
  place: { number: number; isTaken: boolean };
}

/** One try at a request. */
interface Attempt extends Visit {
  request: ClaimRequest;
  compare: Compare;
  scope: Scope;
  resources: Scoped[];
  claims: ScopedClaim[];
  line: InLine[];
  /** The agent's place, if it has waited for all of this before. A place gives no rank for anything else. */
  own: InLine | undefined;
}

/** A waiter that could not take its turn anyway holds nobody up, so two of them can never block each other. */
async function waitersAhead(tx: Tx, { agent, scope, resources, line, own, compare }: Attempt): Promise<InLine[]> {
  const ahead = line.filter(
    ({ key, agent: other, isWaiting, wanted }) =>
      other !== agent.key && isWaiting && key < (own?.key ?? Infinity) && compare(wanted, resources).length > 0,
  );
  return ahead.length > 0 ? ahead.filter(await readFreedom(tx, scope)) : [];
}

/** Gives resources to an agent or to the person. `claims` are the scope's, and none of another holder's is in the way. */
export async function hold(
  tx: Tx,
  holder: Pick<Claim, 'room' | 'agent' | 'checkout' | 'repository'>,
  resources: Scoped[],
  claims: ScopedClaim[],
  { reason, subagent }: Pick<ClaimRequest, 'reason' | 'subagent'>,
): Promise<void> {
  const renewed = new Map(claims.filter(({ otherRoom }) => !otherRoom).map(({ pattern, stored }) => [pattern, stored]));
  for (const { stored, pattern } of resources) {
    const held = renewed.get(pattern);
    const terms = {
      reason: reason ?? held?.reason ?? null,
      since: held?.since ?? tx.now,
      // What two of the agent's workers have asked for is no longer one subagent's to release.
      subagent: held && held.subagent !== subagent ? null : (subagent ?? null),
    };
    await putClaim(tx, { ...stored, ...terms, ...holder }, needleOf(stored));
  }
}

async function grant(
  tx: Tx,
  { agent, room, place, request, resources, claims, line, compare }: Attempt,
): Promise<void> {
  const holder = { room: room.key, agent: agent.key, checkout: checkoutId(agent.account, place.root) };
  await hold(tx, holder, resources, claims, request);
  await checkClaimLimit(tx, agent.key, 'you');
  for (const { key, wanted } of line.filter((one) => one.agent === agent.key && one.room === room.key)) {
    const rest = wanted.filter(({ pattern }) => !resources.some((granted) => granted.pattern === pattern));
    await (rest.length === 0
      ? deleteWait(tx, key)
      : updateWait(tx, key, { resources: rest.map(({ stored }) => stored) }));
  }
  for (const { key, wanted, blockers } of line.filter((other) => other.agent !== agent.key)) {
    const added = (compare(wanted, resources).length > 0 ? compare(resources, wanted) : []).map(({ stored }) =>
      claimId({ room: room.key, pattern: stored.pattern }),
    );
    if (added.length > 0) await updateWait(tx, key, { blockers: [...new Set([...blockers, ...added])] });
  }
  if (line.length > 0) await advanceLine(tx, room.key);
}

async function standInLine(
  tx: Tx,
  { agent, room, resources, own }: Attempt,
  blockers: string[],
  msLeft: number,
): Promise<void> {
  const place = {
    resources: resources.map(({ stored }) => stored),
    blockers,
    ...waitingFor(msLeft, tx.now, own),
    told: 0,
  } as const;
  await (own
    ? updateWait(tx, own.key, place)
    : insertWait(tx, { ...place, kind: 'claim', room: room.key, agent: agent.key }));
  if (msLeft === 0) await advanceLine(tx, room.key);
}

interface Try {
  request: ClaimRequest;
  /** The request's resources, read before the lock was taken. */
  parsed: Resource[];
  /** The path of the room that they are relative to. `init` may have replaced it since. */
  parsedIn: string;
  compare: Compare;
  /** How long the caller would go on waiting. */
  msLeft: number;
  mayGrant: boolean;
}

async function tryClaim(
  tx: Tx,
  visit: Visit,
  { request, parsed, parsedIn, compare, msLeft, mayGrant }: Try,
): Promise<ClaimOutcome> {
  const { agent, room, place } = visit;
  const scope = await scopeOf(tx, room, place);
  const resources = parsed.map((resource) =>
    scoped(scope, rebase(resource, positionOf(parsedIn), positionOf(place.path))),
  );
  const claims = await liveClaims(tx, scope);
  const line = await lineOf(tx, scope);
  const own = line.find(
    (one) =>
      one.agent === agent.key &&
      one.room === room.key &&
      resources.every(({ pattern }) => one.wanted.some((old) => old.pattern === pattern)),
  );
  const attempt: Attempt = { ...visit, request, compare, scope, resources, claims, line, own };

  const inTheWay = compare(
    claims.filter(({ stored }) => stored.agent !== agent.key),
    resources,
  );
  const ahead = inTheWay.length > 0 ? [] : await waitersAhead(tx, attempt);
  const granted = mayGrant && inTheWay.length + ahead.length === 0;
  const hasMail = !granted && request.heedMail && (await countUnseenMail(tx, agent.key)).length > 0;
  if (own && mayGrant) await withdrawFreeNote(tx, own);
  if (granted) await grant(tx, attempt);
  else if (request.waitSeconds > 0) {
    const ids = [...inTheWay.map(({ stored }) => claimId(stored)), ...ahead.flatMap(({ blockers }) => blockers)];
    await standInLine(tx, attempt, ids, hasMail ? 0 : msLeft);
  }

  const [lineNow, active] = inTheWay.length > 0 ? [await lineOf(tx, scope), await activeAgents(tx)] : [[], []];
  const blockers = inTheWay.map((claim) => ({
    ...claim,
    holderIsAway:
      claim.stored.agent !== PERSON &&
      !active.some((holder) => holder.key === claim.stored.agent && !hasEnded(holder, tx.now)),
    line: namesInLineFor(lineNow, claim.stored),
  }));
  const earlier = line.filter((one) => one.agent !== agent.key && one.key < (own?.key ?? Infinity));
  const names = ahead.map(({ name }) => name);
  const before = new Set([...names, ...inTheWay.flatMap(({ stored }) => namesInLineFor(earlier, stored))]);
  const inLine = { number: before.size + 1, isTaken: own !== undefined || request.waitSeconds > 0 };
  return { room: room.key, resources, granted, blockers, ahead: names, hasMail, place: inLine };
}

/** Takes all of the resources or none, without waiting. They are relative to the room's top. */
export function claimInVisit(
  tx: Tx,
  visit: Visit,
  parsed: Resource[],
  reason: string,
  compare: Compare,
): Promise<ClaimOutcome> {
  const request = { resources: [], reason, waitSeconds: 0, heedMail: false };
  return tryClaim(tx, visit, { request, parsed, parsedIn: visit.place.path, compare, msLeft: 0, mayGrant: true });
}

/** Takes all of the resources or none. */
export async function claim(
  connection: Connection,
  projectPath: string | undefined,
  request: ClaimRequest,
  signal: AbortSignal,
): Promise<ClaimOutcome & { committed: CommitMeanwhile[] }> {
  if (request.resources.length === 0)
    throw new BadInput('resources is empty.', 'Name a file, folder, glob or kind:name.', { argument: 'resources' });
  if (request.reason) checkShortText('reason', request.reason);
  const comparer = new Comparer();
  // Reading resources asks the disk, which must not happen under the lock.
  const place = await connection.read(projectPath, async (_, peek) => peek.place);
  const parsed = parseResources(place, request.resources);
  const meanwhile = Meanwhile.of(connection, place, parsed);
  async function attempt(msLeft: number): Promise<ClaimOutcome> {
    const outcome = await comparer.run((compare) =>
      connection.visit(projectPath, (tx, visit) =>
        tryClaim(tx, visit, { request, parsed, parsedIn: place.path, compare, msLeft, mayGrant: !signal.aborted }),
      ),
    );
    if (!outcome.granted && request.waitSeconds > 0) await meanwhile.watch(outcome.blockers);
    return outcome;
  }
  const last = await keepTrying(connection, request.waitSeconds, signal, attempt, (one) => one.granted || one.hasMail);
  return { ...last, committed: signal.aborted ? [] : await meanwhile.take(last.granted) };
}
