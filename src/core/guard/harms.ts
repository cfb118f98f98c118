// Which of a command's effects would really harm someone else.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy } from '../../base/lists.js';
import { slashedRelative } from '../../base/paths.js';
import { findCheckout, worktreeTops } from '../../git/checkout.js';
import { readBlobs } from '../../git/dirty.js';
import type { Stash } from '../../git/stashes.js';
import { Journal } from '../../journal/journal.js';
import { isOpaque } from '../../journal/lines.js';
import { linesOf, MOST_BYTES, versionOf } from '../../journal/versions.js';
import { marksIn, textsOf } from '../../journal/weave.js';
import { weaveOf } from '../../journal/work.js';
import type { Effect, EffectOf } from '../../shell/effects.js';
import type { ClaimedFile } from '../claims/edits.js';
import type { Settings } from '../config/settings.js';
import { makerOfCommit, makersOfStash } from './makers.js';
import { offerFor, type Taking } from './offers.js';
import { isPresent, type Owner, type Owners } from './owners.js';
import { byCheckout } from './recorder.js';
import { takenOver } from './takeovers.js';

/** Each owner, with the absolute paths of its files. Of `drop-commits`, with its commits' short ids and subjects. */
export type Victims = Map<Owner, string[]>;

export interface Harm {
  kind: 'discard' | 'stage' | 'move-branch' | 'take-stash' | 'drop-commits' | 'remove-worktree' | 'write';
  victims: Victims;
  /** A command that does what was asked, as far as that harms nobody. */
  offer?: string | undefined;
  /** The offer has a command of ours, which takes lines and not files. */
  isByLines?: boolean;
  /** Of the victims' files, those that hold the caller's work too. */
  shared?: string[];
  /** `file` is absolute. */
  claimed?: (ClaimedFile & { file: string })[];
}

export function victimsOf(pairs: [Owner, string][]): Victims {
  const groups = groupBy(pairs, ([owner]) => owner);
  return new Map([...groups].map(([owner, own]) => [owner, [...new Set(own.map(([, what]) => what))]]));
}

/** The files of which the index holds nothing but the caller's own lines. */
async function stagedAlone({ top, staged }: EffectOf<'stage'>, owners: Owners): Promise<string[]> {
  const tables = owners.tablesOf(top);
  if (!tables || !staged) return [];
  return [...(await readBlobs(top, staged, MOST_BYTES))].flatMap(([path, bytes]) => {
    const weave = weaveOf(tables, path) ?? [];
    const lines = linesOf(versionOf(bytes, 0), true);
    const marks = marksIn(weave, [weave[0]?.text ?? '', ...lines.slice(1)]);
    return weave.length > 0 && !textsOf(weave).some(isOpaque) && marks.every((mark) => !owners.ownerOf(mark, top))
      ? join(top, path)
      : [];
  });
}

async function takingOf(effect: Taking['effect'], owners: Owners): Promise<Taking> {
  const harmless = effect.kind === 'stage' ? await stagedAlone(effect, owners) : [];
  const paths = effect.paths.filter((path) => !harmless.includes(path));
  return { ...owners.sharesOf(effect.top, paths, effect.named), effect };
}

/** `takings` are of one kind and in one checkout, so that one command can stand in for them all. */
function takenWork(takings: [Taking, ...Taking[]], owners: Owners, settings: Settings): Harm {
  const pairs = takings.flatMap(({ victims }) =>
    [...victims].flatMap(([owner, files]) => files.map((file): [Owner, string] => [owner, file])),
  );
  const theirs = new Set(pairs.map(([, file]) => file));
  return {
    kind: takings[0].effect.kind,
    victims: victimsOf(pairs),
    shared: takings.flatMap(({ shared }) => shared.filter((file) => theirs.has(file))),
    ...(pairs.length > 0 && offerFor(takings, owners, settings)),
  };
}

function movedBranch({ kind, top, paths, offer }: EffectOf<'move-branch'>, owners: Owners): Harm {
  const victims = [...owners.sharesOf(top, paths).victims].filter(
    ([owner]) => isPresent(owner) || owner.standing === 'unknown',
  );
  const usual = `${top}-${owners.agent?.name.toLowerCase() ?? 'own'}`;
  let folder = usual;
  for (let number = 2; existsSync(folder); number++) folder = `${usual}-${number}`;
  return { kind, victims: new Map(victims), offer: offer(folder) };
}

async function takenStash(effect: EffectOf<'take-stash'>, owners: Owners, home: string): Promise<Harm> {
  const { kind, top, taken, all } = effect;
  const checkout = findCheckout(top);
  const found = (checkout ? worktreeTops(checkout) : []).map((one) => Journal.find(home, one).catch(() => undefined));
  const journals = (await Promise.all(found)).filter((journal) => journal !== undefined);
  const ownersOf = (stash: Stash) => makersOfStash(stash, journals).map((maker) => owners.ownerOf(maker, maker.top));
  const isOwn = (stash: Stash): boolean => ownersOf(stash).includes(undefined);
  const pairs = taken
    .filter((stash) => !isOwn(stash))
    .flatMap((stash) =>
      ownersOf(stash).flatMap((owner) =>
        owner && isPresent(owner) ? stash.paths.map((path): [Owner, string] => [owner, join(top, path)]) : [],
      ),
    );
  const own = pairs.length > 0 ? all.find(isOwn) : undefined;
  return { kind, victims: victimsOf(pairs), offer: own && effect.offer(own) };
}

function droppedCommits({ kind, top, commits }: EffectOf<'drop-commits'>, owners: Owners): Harm {
  const tables = owners.tablesOf(top);
  const pairs = commits.flatMap((commit): [Owner, string][] => {
    const maker = tables && makerOfCommit(commit, tables);
    const owner = maker && owners.ownerOf(maker, top);
    return owner && isPresent(owner) ? [[owner, `${commit.id.slice(0, 7)} ${commit.subject}`]] : [];
  });
  return { kind, victims: victimsOf(pairs) };
}

function claimedAmong(paths: string[], owners: Owners): Harm {
  const found = paths.flatMap((file) => {
    const claim = owners.claimOn(file);
    return claim ? { file, path: slashedRelative(owners.place.directory, file), claim } : [];
  });
  const pairs = found.flatMap(({ file, claim }): [Owner, string][] => {
    const holder = owners.ownerWithKey(claim.stored.agent);
    return holder ? [[holder, file]] : [];
  });
  return { kind: 'write', victims: victimsOf(pairs), claimed: found };
}

/** What a removal discards is an effect of its own. */
function written({ paths, how, named }: EffectOf<'write'>, owners: Owners): Harm[] {
  const replaced = [...byCheckout(how === 'replaces' ? paths : [])].map(([top, some]): Harm => {
    const files = some.map((path) => join(top, path));
    return { kind: 'discard', victims: owners.sharesOf(top, files, named, true).victims };
  });
  return [claimedAmong(paths, owners), ...replaced];
}

async function harmsOf(effect: Effect, owners: Owners, settings: Settings): Promise<Harm[]> {
  switch (effect.kind) {
    case 'take-work':
      return [{ kind: effect.how === 'commit' ? 'stage' : 'discard', ...takenOver(effect, owners, settings) }];
    case 'move-branch':
      return [movedBranch(effect, owners)];
    case 'take-stash':
      return [await takenStash(effect, owners, settings.home)];
    case 'drop-commits':
      return [droppedCommits(effect, owners)];
    case 'remove-worktree':
      return [{ kind: effect.kind, victims: victimsOf(owners.peersIn(effect.top).map((peer) => [peer, effect.top])) }];
    case 'remove-ignored':
      return [claimedAmong(effect.paths, owners)];
    case 'write':
      return written(effect, owners);
    default:
      return [];
  }
}

export async function judgeEffects(effects: Effect[], owners: Owners, settings: Settings): Promise<Harm[]> {
  // In `git add FILE && git commit`, the commit is of a file that the command names.
  const named = new Set(effects.flatMap((effect) => (effect.kind === 'stage' ? [...(effect.named ?? [])] : [])));
  const takings = await Promise.all(
    effects
      .filter((effect) => effect.kind === 'stage' || effect.kind === 'discard')
      .map((effect) => takingOf(effect.kind === 'stage' ? { ...effect, named } : effect, owners)),
  );
  const groups = groupBy(takings, ({ effect }) => `${effect.kind} ${effect.top}`);
  const harms = [
    ...[...groups.values()].map((group) => takenWork(group, owners, settings)),
    ...(await Promise.all(effects.map((effect) => harmsOf(effect, owners, settings)))),
  ];
  return harms.flat().filter(({ victims, claimed }) => victims.size > 0 || claimed?.length);
}
