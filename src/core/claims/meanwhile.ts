// What is committed to some files while an agent waits to claim them.
import { join } from 'node:path';
import { slashedRelative } from '../../base/paths.js';
import { type Checkout, findCheckout } from '../../git/checkout.js';
import { commitsBetween } from '../../git/commit-paths.js';
import { headCommit } from '../../git/head.js';
import { commitOf } from '../../git/revisions.js';
import { decode } from '../../git/run.js';
import { workBranch } from '../../git/under-way.js';
import type { Resource } from '../../store/claims.js';
import { accountOf } from '../config/context.js';
import type { Connection } from '../connection.js';
import type { Place } from '../rooms/places.js';
import { checkoutId, rootOfCheckout } from '../rooms/scope.js';
import { conflicts } from './conflicts.js';
import { fileResource } from './resources.js';
import type { ScopedClaim } from './scoped.js';

export interface CommitMeanwhile {
  id: string;
  subject: string;
  /** Those of its files that were asked for, as the agent can pass them back. */
  paths: string[];
  /** Set if it is in the holder's worktree, and not in the agent's. */
  branch: string | undefined;
}

const headOf = async (checkout: Checkout): Promise<string | undefined> =>
  headCommit(checkout) ?? commitOf(checkout.top, 'HEAD').catch(() => undefined);

/** A long wait takes several calls, and a commit may fall between two. */
const unfinished = new WeakMap<Connection, Meanwhile>();

export class Meanwhile {
  /** By the top of a worktree, the last commit that the agent knows of. Its own comes first. */
  readonly #heads = new Map<string, { checkout: Checkout; head: string | undefined }>();

  private constructor(
    readonly connection: Connection,
    readonly place: Place,
    readonly resources: Resource[],
    readonly key: string,
  ) {}

  static of(connection: Connection, place: Place, resources: Resource[]): Meanwhile {
    const key = JSON.stringify([place.directory, resources.map(({ pattern }) => pattern).sort()]);
    const earlier = unfinished.get(connection);
    return earlier?.key === key ? earlier : new Meanwhile(connection, place, resources, key);
  }

  /** Call it whenever the agent has to go on waiting. No text of another room is passed on. */
  async watch(blockers: ScopedClaim[]): Promise<void> {
    const { connection, place, resources } = this;
    if (!place.checkout || place.remote || resources.every(({ kind }) => kind === 'name')) return;
    unfinished.set(connection, this);
    const account = accountOf(connection.context.settings);
    const holders = [...new Set(blockers.flatMap(({ otherRoom, stored }) => (otherRoom ? [] : stored.checkout)))]
      .filter((id) => id === checkoutId(account, rootOfCheckout(id)))
      .flatMap((id) => findCheckout(rootOfCheckout(id)) ?? []);
    for (const checkout of [place.checkout, ...holders])
      if (!this.#heads.has(checkout.top)) this.#heads.set(checkout.top, { checkout, head: await headOf(checkout) });
  }

  /** Gives each commit once, the newest first. It never fails, since the claim may have been granted. */
  async take(isOver: boolean): Promise<CommitMeanwhile[]> {
    const { connection, place, resources } = this;
    if (isOver && unfinished.get(connection) === this) unfinished.delete(connection);
    const ownTop = place.checkout?.top ?? '';
    const found = new Map<string, CommitMeanwhile>();
    for (const [top, known] of this.#heads) {
      const [from, to] = [known.head, await headOf(known.checkout)];
      known.head = to;
      // A holder that merges or rebases gets commits which the agent has had all along.
      const commits =
        from && to && from !== to
          ? await commitsBetween(top, from, to, top === ownTop ? undefined : this.#heads.get(ownTop)?.head).catch(
              () => [],
            )
          : [];
      const branch = top === ownTop ? undefined : workBranch(known.checkout);
      for (const { id, subject, paths: all } of commits) {
        const paths = all
          .map((path) => join(ownTop, decode(path)))
          .filter((file) => resources.some((one) => conflicts(one, fileResource(slashedRelative(place.root, file)))))
          .map((file) => slashedRelative(place.directory, file));
        if (paths.length > 0 && !found.has(id)) found.set(id, { id, subject, paths, branch });
      }
    }
    return [...found.values()];
  }
}
