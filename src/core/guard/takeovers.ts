// An agent runs our `commit` or `undo` on the work of others. They take all of an agent's work, so that includes a subagent's siblings.
import { join } from 'node:path';
import { attempt } from '../../base/errors.js';
import { exactRelative, isWithin } from '../../base/paths.js';
import { allWork } from '../../journal/work.js';
import type { EffectOf } from '../../shell/effects.js';
import type { Settings } from '../config/settings.js';
import { sameName } from '../messages/names.js';
import { workCommand } from './offers.js';
import type { Owners, Shares } from './owners.js';

/** A partner is no victim: it builds on the caller's work and that on its own, so neither could commit first. */
export function takenOver(
  { how, top, authors, paths, named, words }: EffectOf<'take-work'>,
  owners: Owners,
  settings: Settings,
): { victims: Shares['victims']; offer: string | undefined } {
  const [me, tables] = [owners.agent?.name, owners.tablesOf(top)];
  const isMeant = (name: string): boolean =>
    authors.length === 0 ? name === me : authors.some((author) => sameName(author, name));
  const work = ((tables && attempt(() => allWork(tables))) ?? []).filter(({ by }) => isMeant(by));
  const filesOf = (some: typeof work): string[] =>
    [...new Set(some.map(({ path }) => join(top, path)))].filter((file) => paths.some((path) => isWithin(path, file)));
  const files = filesOf(work.filter((one) => owners.ownerOf(one, top)));
  const isPartner = (name: string): boolean =>
    how === 'commit' &&
    work.some(({ by }) => by === me) &&
    work.some(({ by, buildsOn }) => by === name && buildsOn.some((base) => base !== name && isMeant(base))) &&
    work.some(({ by, buildsOn }) => by !== name && buildsOn.includes(name));
  const victims = [...owners.sharesOf(top, files, named).victims].filter(
    ([{ name, standing }]) => isMeant(name) && (standing !== 'active' || !isPartner(name)),
  );
  const notOffered = new Set(filesOf(work.filter(({ sure, subagent }) => !sure || subagent !== owners.subagent)));
  const own = filesOf(work).flatMap((file) => (notOffered.has(file) ? [] : exactRelative(top, file)));
  const canOffer = victims.length > 0 && me && words && own.length > 0 && work.every(({ by }) => by === me);
  return { victims: new Map(victims), offer: canOffer ? workCommand(settings, top, words, [me], own) : undefined };
}
