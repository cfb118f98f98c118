// An agent runs our `commit` or `undo` on the work of others.
import { join } from 'node:path';
import { attempt } from '../../base/errors.js';
import { isWithin } from '../../base/paths.js';
import { allWork } from '../../journal/work.js';
import type { EffectOf } from '../../shell/effects.js';
import { sameName } from '../messages/names.js';
import type { Owners, Shares } from './owners.js';

/** A partner is no victim: it builds on the caller's work and that on its own, so neither could commit first. */
export function takenOver(
  { how, top, authors, paths, named }: EffectOf<'take-work'>,
  owners: Owners,
): Shares['victims'] {
  const [me, tables] = [owners.agent?.name, owners.tablesOf(top)];
  const isMeant = (name: string): boolean => authors.some((author) => sameName(author, name));
  const work = ((tables && attempt(() => allWork(tables))) ?? []).filter(({ by }) => isMeant(by));
  const files = work
    .filter(({ by }) => by !== me)
    .map(({ path }) => join(top, path))
    .filter((file) => paths.some((path) => isWithin(path, file)));
  const isPartner = (name: string): boolean =>
    how === 'commit' &&
    work.some(({ by }) => by === me) &&
    work.some(({ by, buildsOn }) => by === name && buildsOn.some((base) => base !== name && isMeant(base))) &&
    work.some(({ by, buildsOn }) => by !== name && buildsOn.includes(name));
  const others = [...owners.sharesOf(top, [...new Set(files)], named).victims].filter(
    ([{ name }]) => name !== me && isMeant(name),
  );
  return new Map(others.filter(([{ name, standing }]) => standing !== 'active' || !isPartner(name)));
}
