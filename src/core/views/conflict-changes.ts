import { Refusal } from '../../base/errors.js';
import { quote } from '../../base/text.js';
import type { Diff } from '../../git/diffs.js';
import { accountOf, type Context } from '../config/context.js';
import { listedOverlaps, type NamedOverlap } from './overlaps.js';

export type SideChange = Diff & { name: string };

/**
 * Both sides' changes to a file of a conflict that a room lists, in the order of `agents`. `path` is relative to the
 * worktree's top, as on the dashboard. The diffs are agents' text.
 */
export async function conflictChanges(
  { store, settings }: Context,
  room: number,
  { agents, path }: Pick<NamedOverlap, 'agents' | 'path'>,
): Promise<[SideChange, SideChange]> {
  const notListed = (): Refusal =>
    new Refusal(
      'not-found',
      `${quote(agents[0])} and ${quote(agents[1])} have no conflict in ${quote(path)}.`,
      'It may have been resolved. Choose one from the list.',
    );
  const listed = (await store.read((tx) => listedOverlaps(tx, room))).find(
    (one) => one.conflict && one.path === path && one.agents[0] === agents[0] && one.agents[1] === agents[1],
  );
  if (!listed) throw notListed();
  if (listed.account !== accountOf(settings))
    throw new Refusal('unavailable', `These worktrees are those of ${quote(listed.account)}.`, 'Look there.');
  const { findOverlaps } = await import('../../git/overlaps.js');
  const [own, other] = listed.tops;
  const found = await findOverlaps(
    other === null ? [own] : [own, other],
    ({ tops, path: file }) => tops[0] === own && tops[1] === other && file === path,
  );
  const diffs = found.find((overlap) => overlap.diffs)?.diffs;
  if (!diffs) throw notListed();
  return [
    { name: agents[0], ...diffs[0] },
    { name: agents[1], ...diffs[1] },
  ];
}
