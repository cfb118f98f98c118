// Commands that reach into submodules, each of which is a worktree of its own.
import { isWithin } from '../../base/paths.js';
import { submodulesOf } from '../../git/checkout.js';
import { UNSURE } from '../program.js';
import { isKnown } from '../unknown.js';
import { type GitCall, isOn, type Subcommand } from './subcommand.js';
import { isDirty, isTrackedChange } from './worktree.js';

async function discardIn({ scene }: GitCall, tops: string[], isLost = isTrackedChange): Promise<void> {
  for (const worktree of tops.flatMap((top) => scene.worktreeAt(top) ?? [])) {
    await worktree.load();
    worktree.report('discard', worktree.where(isLost));
  }
}

/** For a hard reset or a forced checkout. */
export async function resetSubmodules(call: GitCall): Promise<void> {
  const tops = submodulesOf(call.worktree.top);
  if (tops.length > 0 && (await isOn(call, 'recurse-submodules', 'submodule.recurse'))) await discardIn(call, tops);
}

function chosen({ options, worktree, scene, cwd }: GitCall, withNested: boolean): string[] {
  const roots = options.operands.map((name) => scene.disk.locate(cwd, name));
  const all = submodulesOf(worktree.top);
  return all
    .filter((top) => withNested || !all.some((outer) => outer !== top && isWithin(outer, top)))
    .filter((top) => roots.length === 0 || roots.some((root) => isKnown(root) && isWithin(root, top)));
}

export const SUBMODULE: Record<string, Subcommand> = {
  'submodule update': {
    options: 'f|force init recursive remote checkout N|no-fetch q|quiet progress depth= j|jobs=',
    async predict(call) {
      if (call.options.has('force')) await discardIn(call, chosen(call, call.options.has('recursive')));
      call.scene.unsure = true;
      return UNSURE;
    },
  },
  'submodule deinit': {
    options: 'f|force all q|quiet',
    async predict(call) {
      const { options } = call;
      if (options.has('force') && (options.has('all') || options.operands.length > 0))
        await discardIn(call, chosen(call, true), isDirty);
      return UNSURE;
    },
  },
};
