// Which of a command's effects would really harm another active agent.

import { dirname, join, relative } from 'node:path';
import { MINUTE } from '../../base/clock.js';
import { groupBy } from '../../base/lists.js';
import { exactRelative, slashedRelative } from '../../base/paths.js';
import { shellWord } from '../../base/quoting.js';
import { findCheckout } from '../../git/checkout.js';
import type { Stash } from '../../git/stashes.js';
import { dirtyAmong } from '../../git/status.js';
import type { Effect, Offer } from '../../shell/effects.js';
import type { Tx } from '../../store/store.js';
import { type Stashing, stashingsIn } from '../../store/work.js';
import type { ClaimedFile } from '../claims/edits.js';
import type { Connection } from '../connection.js';
import { repositoryId } from '../rooms/scope.js';
import type { Owner, Owners, Ownership } from './owners.js';

/** Each peer, with the absolute paths of its files. */
export type Victims = Map<Owner, string[]>;

export type Harm =
  /** `offer` is the same command for the agent's own files or stash, if it has any. */
  | { kind: 'discard' | 'stage' | 'move-branch' | 'take-stash'; victims: Victims; offer: string | undefined }
  | { kind: 'write'; victims: Victims; claimed: ClaimedFile[] };

export interface Finding {
  harm?: Harm | undefined;
  /** Files that would be staged, and are the work of others too. */
  shared?: Victims;
}

/** A stash that was made this long after an agent's command is not taken for that agent's. */
const STASH_WINDOW = 10 * MINUTE;

type Owned = Ownership & { path: string; isMine: boolean; peers: Owner[] };

async function ownedOf(owners: Owners, paths: string[]): Promise<Owned[]> {
  const owned: Owned[] = [];
  for (const path of paths) {
    const ownership = await owners.of(path);
    const peers = ownership.owners.filter(owners.isPeer);
    owned.push({ ...ownership, path, peers, isMine: peers.length < ownership.owners.length });
  }
  return owned;
}

function victimsOf(files: Pick<Owned, 'path' | 'peers'>[]): Victims {
  const pairs = files.flatMap(({ path, peers }) => peers.map((peer) => ({ peer, path })));
  return new Map([...groupBy(pairs, ({ peer }) => peer)].map(([peer, own]) => [peer, own.map(({ path }) => path)]));
}

function harmTo(kind: 'discard' | 'stage', harmed: Owned[], own: Owned[], offer?: Offer): Harm | undefined {
  if (harmed.length === 0) return undefined;
  return { kind, victims: victimsOf(harmed), offer: own.length > 0 ? offer?.(own.map(({ path }) => path)) : undefined };
}

/** The agent whose command made a stash, or else those whose work it holds. */
function ownersOfStash(stash: Stash, top: string, stashings: Stashing[], owners: Owners): Owner[] {
  const made = stashings.find(
    ({ startedAt, earlier }) =>
      !earlier.includes(stash.commit) && stash.time > startedAt - 2000 && stash.time < startedAt + STASH_WINDOW,
  );
  const maker = made && owners.activeOwner(made.agent);
  if (made) return maker ? [maker] : [];
  const former = stash.paths.flatMap((path) => owners.formerOwnersOf(join(top, path)));
  return former.every(owners.isPeer) ? [...new Set(former)] : former.filter((agent) => !owners.isPeer(agent));
}

async function takenStash(
  effect: Extract<Effect, { kind: 'take-stash' }>,
  owners: Owners,
  connection: Connection,
): Promise<Harm | undefined> {
  const { top, taken, all } = effect;
  const stashings = await connection.store.read((tx) => stashingsIn(tx, repositoryAt(tx, top)));
  const ownersOf = (stash: Stash): Owner[] => ownersOfStash(stash, top, stashings, owners);
  const victims = victimsOf(
    taken.flatMap((stash) =>
      stash.paths.map((path) => ({ path: join(top, path), peers: ownersOf(stash).filter(owners.isPeer) })),
    ),
  );
  const own = all.find((stash) => ownersOf(stash).some((agent) => !owners.isPeer(agent)));
  return victims.size > 0 ? { kind: 'take-stash', victims, offer: own && effect.offer(own) } : undefined;
}

export function repositoryAt(tx: Tx, top: string): string {
  const checkout = findCheckout(top);
  return checkout ? repositoryId(tx, checkout) : top;
}

async function written(
  { paths, replaces }: Extract<Effect, { kind: 'write' }>,
  owners: Owners,
): Promise<Harm | undefined> {
  const files = await ownedOf(owners, paths);
  const claimed = files.flatMap(({ path, claim }) =>
    claim ? { path: slashedRelative(owners.place.directory, path), claim } : [],
  );
  const theirs = files.filter(({ claim, peers }) => peers.length > 0 && (claim || replaces));
  // Unlike the other effects, a write also names files that are clean, and so nobody's work.
  const dirty = await Promise.all(
    [...groupBy(theirs, ({ path }) => findCheckout(dirname(path))?.top)].map(async ([top, some]) => {
      const found =
        top === undefined
          ? undefined
          : await dirtyAmong(
              top,
              some.map(({ path }) => relative(top, path)),
            );
      return some.filter(({ path }) => top !== undefined && found?.has(exactRelative(top, path)));
    }),
  );
  return claimed.length > 0
    ? { kind: 'write', victims: victimsOf(dirty.flat()), claimed }
    : harmTo('discard', dirty.flat(), []);
}

function ownWorktree(top: string, { agent }: Owners): string {
  return `git worktree add ${shellWord(`${top}-${agent?.name.toLowerCase() ?? 'own'}`)}`;
}

export async function judgeEffect(effect: Effect, owners: Owners, connection: Connection): Promise<Finding> {
  if (effect.kind === 'make-stash') return {};
  if (effect.kind === 'take-stash') return { harm: await takenStash(effect, owners, connection) };
  if (effect.kind === 'write') return { harm: await written(effect, owners) };
  const files = await ownedOf(owners, effect.paths);
  const theirs = files.filter(({ peers }) => peers.length > 0);
  const mine = files.filter(({ isMine }) => isMine);
  if (effect.kind === 'move-branch')
    return {
      harm:
        theirs.length > 0
          ? { kind: effect.kind, victims: victimsOf(theirs), offer: ownWorktree(effect.top, owners) }
          : undefined,
    };
  // Work that several share may be staged by any of them, and discarded by none.
  if (effect.kind === 'discard')
    return {
      harm: harmTo(
        'discard',
        theirs,
        mine.filter(({ peers }) => peers.length === 0),
        effect.offer,
      ),
    };
  return {
    harm: harmTo(
      'stage',
      theirs.filter(({ isMine }) => !isMine),
      mine,
      effect.offer,
    ),
    shared: victimsOf(theirs.filter(({ isMine }) => isMine)),
  };
}
