// Whose work an uncommitted file is: that of whoever has claimed it, or has edited it since it was last clean.

import { dirname } from 'node:path';
import { groupBy } from '../../base/lists.js';
import { isWithin, slashedRelative } from '../../base/paths.js';
import { type Checkout, checkoutWithin } from '../../git/checkout.js';
import { wasCommitted } from '../../git/status.js';
import { type Agent, activeAgents } from '../../store/agents.js';
import { type Work, workIn } from '../../store/work.js';
import { hasEnded } from '../agents/presence.js';
import { conflicts } from '../claims/conflicts.js';
import { hasLapsed, lapsedHolders } from '../claims/lapsing.js';
import { fileResource } from '../claims/resources.js';
import { claimsInScope, type ScopedClaim, scoped } from '../claims/scoped.js';
import { accountOf } from '../config/context.js';
import type { Settings } from '../config/settings.js';
import type { Connection } from '../connection.js';
import { THE_PERSON } from '../messages/addressing.js';
import { inCheckout, type Place } from '../rooms/places.js';
import { checkoutId, isInCheckout, rootOfCheckout, type Scope, scopeOf } from '../rooms/scope.js';
import { type Intent, Intents } from './intents.js';
import { fileOfWork, isCommitted, versionOf } from './versions.js';

/** An active agent, or the person, whose work is what they have claimed. */
export type Owner = Pick<Agent, 'key' | 'name' | 'session' | 'ownRoom' | 'directory'>;

const PERSON_AS_OWNER: Owner = { ...THE_PERSON, ownRoom: null, directory: '' };

export interface Ownership {
  /** The asking agent too. */
  owners: Owner[];
  /** Another agent's claim on it in this very checkout. */
  claim: ScopedClaim | undefined;
}

interface Known {
  agent: Agent | undefined;
  place: Place;
  scope: Scope;
  claims: ScopedClaim[];
  active: Map<number, Agent>;
  work: Work[];
}

/** What the store knows about the owners of some files. It is read once, and all else is worked out afterwards. */
export class Owners {
  readonly #known: Known;
  readonly #settings: Settings;
  readonly #work: Map<string, Work[]>;
  readonly #checkouts = new Map<string, Checkout | undefined>();
  /** For each active agent, its edits that have begun and are not recorded yet. */
  readonly #intents: [Agent, Intent[]][];

  private constructor(known: Known, settings: Settings) {
    this.#known = known;
    this.#settings = settings;
    this.#work = groupBy(known.work, fileOfWork);
    this.#intents = [...known.active.values()]
      .filter(({ account }) => account === accountOf(settings))
      .map((agent) => [agent, new Intents(settings.home, { client: agent.client, id: agent.sessionId }).open()]);
  }

  /** `tops` are the worktrees that will be asked about. */
  static async read(connection: Connection, tops: string[]): Promise<Owners> {
    const { settings } = connection.context;
    const known = await connection.check(async (tx, { agent, room, place }): Promise<Known> => {
      const [scope, agents, lapsed, ...work] = await Promise.all([
        scopeOf(tx, room ?? { key: 0, path: place.path }, place),
        activeAgents(tx),
        lapsedHolders(tx),
        ...tops.map((top) => workIn(tx, checkoutId(accountOf(settings), top))),
      ]);
      const claims = (await claimsInScope(tx, scope)).filter(
        ({ kind, stored }) => kind !== 'name' && !hasLapsed(stored, lapsed),
      );
      const active = new Map(agents.filter((one) => !hasEnded(one, tx.now)).map((one) => [one.key, one]));
      return { agent, place, scope, claims, active, work: work.flat() };
    });
    return new Owners(known, settings);
  }

  get agent(): Agent | undefined {
    return this.#known.agent;
  }

  get place(): Place {
    return this.#known.place;
  }

  isPeer = ({ key }: Owner): boolean => key !== this.agent?.key;

  activeOwner(key: number): Owner | undefined {
    return key === THE_PERSON.key ? PERSON_AS_OWNER : this.#known.active.get(key);
  }

  #claimsOn(file: string): ScopedClaim[] {
    const { place, scope, claims } = this.#known;
    if (claims.length === 0) return [];
    const folder = dirname(file);
    if (!this.#checkouts.has(folder))
      this.#checkouts.set(folder, place.checkout && checkoutWithin(place.checkout.repository, folder));
    const checkout = this.#checkouts.get(folder);
    const { root } = checkout ? inCheckout(place, checkout) : place;
    if (!checkout && !isWithin(root, file)) return [];
    const resource = scoped(scope, fileResource(slashedRelative(root, file)));
    return claims.filter(
      (claim) => conflicts(claim, resource) && isInCheckout(scope, claim.stored, accountOf(this.#settings), root),
    );
  }

  async #isStillWork(work: Work): Promise<boolean> {
    const { digest } = await versionOf(fileOfWork(work), work);
    if (digest === work.ownDigest) return true;
    return (
      work.state !== 'gone' &&
      (digest === work.digest ||
        !(await wasCommitted(rootOfCheckout(work.checkout), work.path, work.ownBlob, work.editedAt)))
    );
  }

  /** For a file that has uncommitted changes. */
  async of(file: string): Promise<Ownership> {
    const claims = this.#claimsOn(file);
    const keys = claims.map(({ stored }) => stored.agent);
    for (const work of this.#work.get(file) ?? [])
      if (this.activeOwner(work.agent) && (await this.#isStillWork(work))) keys.push(work.agent);
    for (const [{ key }, intents] of this.#intents) {
      const intent = intents.find(({ paths }) => paths.includes(file));
      if (intent && (await versionOf(file)).digest !== intent.before[file]) keys.push(key);
    }
    return {
      owners: [...new Set(keys)].flatMap((key) => this.activeOwner(key) ?? []),
      claim: claims.find(({ stored }) => stored.agent !== this.agent?.key),
    };
  }

  /** An owner's row for a file that is no longer its own version, and that no tool of its own can have changed. */
  async changedByOthers({ key }: Owner, file: string): Promise<Work | undefined> {
    const work = this.#work.get(file)?.find(({ agent }) => agent === key);
    const open = this.#intents.find(([agent]) => agent.key === key)?.[1] ?? [];
    if (!work || open.some(({ isCommand, paths }) => isCommand || paths.includes(file))) return undefined;
    return (await versionOf(file, work)).digest === work.ownDigest ? undefined : work;
  }

  /** For a file that was uncommitted until it was put in a stash. */
  formerOwnersOf(file: string): Owner[] {
    const work = this.#work.get(file)?.filter((one) => !isCommitted(one)) ?? [];
    const keys = [...this.#claimsOn(file).map(({ stored }) => stored), ...work].map(({ agent }) => agent);
    return keys.flatMap((key) => this.activeOwner(key) ?? []);
  }
}
