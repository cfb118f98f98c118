// Whose work a file holds, as the journal has it, and which of that work is guarded against one caller.
import { dirname } from 'node:path';
import { attempt } from '../../base/errors.js';
import { groupBy } from '../../base/lists.js';
import { exactRelative, isWithin, slashedRelative } from '../../base/paths.js';
import { HUMAN } from '../../base/person.js';
import { type Checkout, checkoutWithin, findCheckout } from '../../git/checkout.js';
import { callRows, runningSubagents } from '../../journal/calls.js';
import type { Tables } from '../../journal/tables.js';
import { type Author, authorKey } from '../../journal/weave.js';
import { allWork } from '../../journal/work.js';
import { type Agent, activeAgents } from '../../store/agents.js';
import { getMessages } from '../../store/history/paging.js';
import { getMember } from '../../store/members.js';
import type { Tx } from '../../store/store.js';
import { isActive } from '../agents/presence.js';
import { conflicts } from '../claims/conflicts.js';
import { hasLapsed, lapsedHolders } from '../claims/lapsing.js';
import { fileResource } from '../claims/resources.js';
import { claimsInScope, type ScopedClaim, scoped } from '../claims/scoped.js';
import { accountOf } from '../config/context.js';
import type { Connection } from '../connection.js';
import { inCheckout, type Place } from '../rooms/places.js';
import { isInCheckout, type Scope, scopeOf } from '../rooms/scope.js';
import { agentsInCheckout } from './company.js';
import type { Sighted } from './looks.js';

/** For more files than this, reading all work is quicker. */
const MOST_LOOKED_UP = 200;

/** Someone other than the caller. There is one object for each, so it can be a key. */
export interface Owner {
  name: string;
  /** A `sibling` is another running subagent of the caller's agent. `unknown` stands for changes that the journal lacks. */
  standing: 'active' | 'sibling' | 'departed' | 'human' | 'unknown';
  /** Of one that is active. */
  agent?: Agent;
}

export const isPresent = ({ standing }: Owner): boolean => standing === 'active' || standing === 'sibling';

/** Some uncommitted files, by whose work they hold. */
export interface Shares {
  /** The caller's and nobody else's. */
  alone: string[];
  /** The caller's and another's. */
  shared: string[];
  /** Each other whose work is guarded against the call, with its files. */
  victims: Map<Owner, string[]>;
}

interface Known {
  agent: Agent | undefined;
  place: Place;
  scope: Scope;
  /** Those of others that have not lapsed. */
  claims: ScopedClaim[];
  active: Agent[];
  /** By checkout, the other agents that work there or did. */
  others: Map<string, Agent[]>;
  /** When the caller's session joined. It is read only if someone has left. */
  joinedAt: number;
}

/** A submodule's company is also that of the checkouts around it. A linked worktree stands alone, wherever it lies. */
function withSuperprojects(top: string): string[] {
  const [own, outer] = [findCheckout(top), findCheckout(dirname(top))];
  const isInner = own && outer && outer.top !== top && own.repository !== outer.repository;
  return [top, ...(isInner ? withSuperprojects(outer.top) : [])];
}

async function timeOfJoining(tx: Tx, { key, ownRoom }: Agent): Promise<number> {
  const member = ownRoom === null ? undefined : await getMember(tx, ownRoom, key);
  return (member && (await getMessages(tx, member.room, [member.joinedId]))[0]?.timestamp) ?? tx.now;
}

/** The store is read once, and all else is worked out afterwards. */
export class Owners {
  readonly #known: Known;
  readonly #account: string;
  readonly #sightings: Map<string, Sighted>;
  readonly #subagent: string | undefined;
  readonly #owners = new Map<string, Owner | undefined>();
  readonly #checkouts = new Map<string, Checkout | undefined>();

  private constructor(known: Known, account: string, sightings: Map<string, Sighted>, subagent: string | undefined) {
    this.#known = known;
    this.#account = account;
    this.#sightings = sightings;
    this.#subagent = subagent;
  }

  /** `sightings` are of the checkouts that will be asked about. */
  static async read(connection: Connection, sightings: Map<string, Sighted>, subagent?: string): Promise<Owners> {
    const account = accountOf(connection.context.settings);
    const known = await connection.check(async (tx, { agent, room, place }): Promise<Known> => {
      const othersIn = async (top: string): Promise<[string, Agent[]]> => {
        const all = await Promise.all(withSuperprojects(top).map((one) => agentsInCheckout(tx, account, one)));
        return [top, all.flat().filter(({ key }) => key !== agent?.key)];
      };
      const [scope, agents, lapsed, ...others] = await Promise.all([
        scopeOf(tx, room ?? { key: 0, path: place.path }, place),
        activeAgents(tx),
        lapsedHolders(tx),
        ...[...sightings.keys()].map(othersIn),
      ]);
      const active = agents.filter((one) => isActive(one, tx.now));
      const hasLeft = others.some(([, some]) => some.some((one) => !isActive(one, tx.now)));
      const [claims, joinedAt] = await Promise.all([
        claimsInScope(tx, scope),
        agent && hasLeft ? timeOfJoining(tx, agent) : tx.now,
      ]);
      const theirs = claims.filter(({ stored }) => stored.agent !== agent?.key && !hasLapsed(stored, lapsed));
      return { agent, place, scope, claims: theirs, active, others: new Map(others), joinedAt };
    });
    return new Owners(known, account, sightings, subagent);
  }

  get agent(): Agent | undefined {
    return this.#known.agent;
  }

  get subagent(): string | undefined {
    return this.#subagent;
  }

  get place(): Place {
    return this.#known.place;
  }

  /** Others' claims, of every kind and in any checkout. */
  get claims(): ScopedClaim[] {
    return this.#known.claims;
  }

  tablesOf(top: string): Tables | undefined {
    return this.#sightings.get(top)?.journal?.tables;
  }

  #once(key: string, find: () => Owner | undefined): Owner | undefined {
    if (!this.#owners.has(key)) this.#owners.set(key, find());
    return this.#owners.get(key);
  }

  /** Undefined unless it is active. */
  ownerWithKey(key: number): Owner | undefined {
    const agent = this.#known.active.find((one) => one.key === key);
    return agent && this.#once(`agent ${key}`, () => ({ name: agent.name, standing: 'active', agent }));
  }

  /** The other agents that are active in a checkout. */
  peersIn(top: string): Owner[] {
    return [...new Set(this.#known.others.get(top)?.flatMap(({ key }) => this.ownerWithKey(key) ?? []))];
  }

  /** Undefined for the caller itself, whose work is also that of its parent and of the subagents that have ended. */
  ownerOf(author: Author, top: string): Owner | undefined {
    return this.#once(`${top}\n${authorKey(author)}`, () => {
      const { by: name, subagent = '' } = author;
      const tables = this.tablesOf(top);
      if (name === HUMAN) return { name, standing: 'human' };
      if (name === this.agent?.name) {
        const isSibling = this.#subagent && subagent !== this.#subagent && tables;
        const runs = isSibling && runningSubagents(callRows(tables), name).includes(subagent);
        return runs ? { name, standing: 'sibling' } : undefined;
      }
      const agent = this.#known.active.find((one) => one.name === name && one.account === this.#account);
      // The name may have gone to a session that has never been here.
      const session = tables?.fact(`session of ${name}`);
      const isHere = this.peersIn(top).some((peer) => peer.name === name);
      if (agent && (isHere || session === undefined || session === String(agent.session)))
        return this.ownerWithKey(agent.key);
      return this.#once(`departed ${name}`, () => ({ name, standing: 'departed' }));
    });
  }

  #isGuarded(owner: Owner, top: string): boolean {
    if (isPresent(owner) || this.peersIn(top).length > 0) return true;
    const { others, joinedAt } = this.#known;
    // Joining takes note of those who have died, so one whose death is not noted yet was alive then.
    const overlapped = (others.get(top) ?? []).filter(
      ({ leftAt, ending }) => leftAt === null || leftAt > joinedAt || (leftAt === joinedAt && ending === 'ended'),
    );
    return overlapped.some(({ name }) => owner.standing === 'unknown' || name === owner.name);
  }

  /**
   * `named` files are guarded only for those who are present. Unless `mayBeClean`, the files are known to be uncommitted,
   * so one that the look has missed may be anyone's.
   */
  sharesOf(top: string, files: string[], named = new Set<string>(), mayBeClean = false): Shares {
    const sighted = this.#sightings.get(top);
    const [tables, unrecorded] = [this.tablesOf(top), new Set(sighted?.unrecorded)];
    const unknown = this.#once('unknown', () => ({ name: '', standing: 'unknown' }));
    const shares: Shares = { alone: [], shared: [], victims: new Map() };
    const guarded = new Map<Owner, boolean>();
    const paths = new Map(files.map((file) => [file, exactRelative(top, file)]));
    const work =
      tables && attempt(() => allWork(tables, paths.size > MOST_LOOKED_UP ? undefined : [...paths.values()]));
    const workByPath = groupBy(work ?? [], ({ path }) => path);
    for (const [file, path] of paths) {
      const owners = (workByPath.get(path) ?? []).map((one) => this.ownerOf(one, top));
      const isMissed = unrecorded.has(path) || (!mayBeClean && !(work && sighted?.hasLooked));
      const others = new Set([...owners, isMissed ? unknown : undefined].filter((owner) => owner !== undefined));
      if (owners.includes(undefined)) shares[others.size > 0 ? 'shared' : 'alone'].push(file);
      for (const owner of others) {
        if (!guarded.has(owner)) guarded.set(owner, this.#isGuarded(owner, top));
        if (!guarded.get(owner) || (named.has(file) && !isPresent(owner))) continue;
        if (!shares.victims.get(owner)?.push(file)) shares.victims.set(owner, [file]);
      }
    }
    return shares;
  }

  /** Another's claim on a file in this very checkout. */
  claimOn(file: string): ScopedClaim | undefined {
    const { place, scope, claims } = this.#known;
    if (claims.length === 0) return undefined;
    const folder = dirname(file);
    if (!this.#checkouts.has(folder))
      this.#checkouts.set(folder, place.checkout && checkoutWithin(place.checkout.repository, folder));
    const checkout = this.#checkouts.get(folder);
    const { root } = checkout ? inCheckout(place, checkout) : place;
    if (!checkout && !isWithin(root, file)) return undefined;
    const resource = scoped(scope, fileResource(slashedRelative(root, file)));
    return claims.find(
      (claim) =>
        claim.kind !== 'name' && conflicts(claim, resource) && isInCheckout(scope, claim.stored, this.#account, root),
    );
  }
}
