import type { Stash } from '../../git/stashes.js';
import { INTENDED, type Versions } from '../../git/status.js';

import { FAILED, type Outcome, SUCCEEDED, UNSURE } from '../program.js';
import { isKnown } from '../unknown.js';
import { hasBranch } from './branches.js';
import { isInIndex, matching, matchingEach } from './pathspecs.js';
import type { GitCall, Subcommand } from './subcommand.js';
import { isDirty, isStaged, isTrackedChange, isUnstaged, isUntracked, type StackedStash } from './worktree.js';

const PUSH_OPTIONS = 'm|message= u|include-untracked a|all k|keep-index S|staged q|quiet';

async function push(call: GitCall, specs: string[], message: string[]): Promise<Outcome> {
  const { options, worktree, scene } = call;
  const untracked = options.has('include-untracked', 'all');
  const matches =
    specs.length === 0 ? () => true : await (untracked ? matching(call, specs) : matchingEach(call, specs, isInIndex));
  if (!matches || worktree.where(({ index }) => index === INTENDED).length > 0) return FAILED;
  const isTaken = (versions: Versions) => isTrackedChange(versions) || (untracked && isUntracked(versions));
  // With --staged, git takes all that is staged, whatever paths it is given.
  const staged = options.has('staged');
  const taken = worktree.where((versions, file) => (staged ? isStaged(versions) : isTaken(versions) && matches(file)));
  // What an earlier program that we do not know has changed would be stashed too.
  if (taken.length === 0 && !scene.unsure && specs.every(isKnown)) return SUCCEEDED;
  const keepsIndex = options.has('keep-index');
  const hidden = taken.filter((file) => !keepsIndex || worktree.get(file).work !== worktree.get(file).index);
  const args = ['stash', 'push', ...options.spelt(['include-untracked', 'all', 'keep-index']), ...message];
  // Git cannot stash a staged deletion by name.
  const canBeNamed = (file: string) =>
    worktree.original(file)?.index !== undefined || (untracked && worktree.original(file)?.work !== undefined);
  worktree.report('discard', hidden, (own) =>
    !staged && own.every(canBeNamed) ? worktree.command(args, own) : undefined,
  );
  const paths = taken.map((file) => worktree.absolute(file));
  scene.effects.push({ kind: 'make-stash', top: worktree.top, paths, all: await worktree.stashes() });
  (await worktree.stack()).unshift(new Map(taken.map((file) => [file, worktree.get(file)])));
  for (const file of taken) {
    const left = worktree.get(file)[keepsIndex ? 'index' : 'head'];
    worktree.set(file, { index: left, work: left });
  }
  if (!specs.every(isKnown)) worktree.lost = true;
  return SUCCEEDED;
}

function placeOf(stack: StackedStash[], name = '0'): number {
  const [, bare, braced] = /^(?:(\d+)|(?:refs\/)?stash(?:@\{(\d+)\})?)$/.exec(name) ?? [undefined];
  if (bare !== undefined || braced !== undefined || name === 'stash') return Number(bare ?? braced ?? 0);
  return stack.findIndex((stash) => name.length >= 4 && 'commit' in stash && stash.commit.startsWith(name));
}

async function reportTaken({ worktree, scene }: GitCall, stashes: StackedStash[], args: string[]): Promise<void> {
  const taken = stashes.filter((stash): stash is Stash => 'commit' in stash);
  if (taken.length === 0) return;
  const offer = ({ name }: Stash) => worktree.command(['stash', ...args, name]) ?? '';
  scene.effects.push({ kind: 'take-stash', top: worktree.top, taken, all: await worktree.stashes(), offer });
}

/** False if git would refuse, because a change on disk is in the way. */
async function putBack({ worktree, options }: GitCall, stash: StackedStash): Promise<boolean> {
  await worktree.load();
  if ('commit' in stash) {
    if (stash.paths.some((file) => isUnstaged(worktree.get(file)) && worktree.get(file).work !== undefined))
      return false;
    for (const file of stash.paths) worktree.changeOnDisk(file, true);
    return true;
  }
  for (const [file, { head, index, work }] of stash)
    worktree.set(file, { work, index: options.has('index') || head === undefined ? index : head });
  return true;
}

function taking(verb: string, { applies, drops }: { applies: boolean; drops: boolean }): Subcommand {
  return {
    options: 'index q|quiet',
    async predict(call) {
      const { worktree, options } = call;
      const branch = verb === 'branch' ? options.operands.slice(0, 1) : [];
      const name = options.operands[branch.length];
      const stack = await worktree.stack();
      const place = placeOf(stack, name);
      const stash = stack[place];
      if (!stash) return place < 0 ? UNSURE : FAILED;
      if (!branch.every(isKnown)) return UNSURE;
      if (verb === 'branch') {
        if (!branch[0] || (await hasBranch(call, branch[0]))) return FAILED;
        await worktree.load();
        worktree.reportMove(worktree.where(isDirty));
        worktree.branch = branch[0];
      }
      if (applies && !(await putBack(call, stash))) return FAILED;
      await reportTaken(call, [stash], [verb, ...options.spelt(['index']), ...branch]);
      if (drops) stack.splice(place, 1);
      return SUCCEEDED;
    },
  };
}

export const STASH: Record<string, Subcommand> = {
  'stash push': {
    options: PUSH_OPTIONS,
    predict: (call) => push(call, call.options.operands, call.options.spelt(['message'])),
  },
  'stash save': {
    options: PUSH_OPTIONS,
    predict: (call) => push(call, [], call.options.operands.length > 0 ? ['-m', call.options.operands.join(' ')] : []),
  },
  'stash pop': taking('pop', { applies: true, drops: true }),
  'stash apply': taking('apply', { applies: true, drops: false }),
  'stash drop': taking('drop', { applies: false, drops: true }),
  'stash branch': taking('branch', { applies: true, drops: true }),
  'stash clear': {
    options: '',
    async predict(call) {
      if (call.options.operands.length > 0) return FAILED;
      await reportTaken(call, (await call.worktree.stack()).splice(0), ['drop']);
      return SUCCEEDED;
    },
  },
};
