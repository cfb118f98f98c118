// Commands that put another branch or commit under the uncommitted files.
import { currentBranch, worktreeTops } from '../../git/checkout.js';
import { branchOf, commitOf, isMerged, remoteCommitOf } from '../../git/revisions.js';
import { CONFLICTED } from '../../git/status.js';
import { FAILED, type Outcome, SUCCEEDED, UNSURE } from '../program.js';
import { isKnown, UNKNOWN } from '../unknown.js';
import { resetAll, resetStaged, restorePaths } from './restoring.js';
import { commit } from './staging.js';
import { differencesIn, type GitCall, isOn, type Subcommand } from './subcommand.js';
import { resetSubmodules } from './submodules.js';
import { isDirty, isStaged, isTrackedChange } from './worktree.js';

interface Destination {
  branch: string | undefined;
  start: string;
}

export async function hasBranch({ worktree }: GitCall, name: string): Promise<boolean> {
  return worktree.newBranches.has(name) || (isKnown(name) && !!(await worktree.ask(commitOf, `refs/heads/${name}`)));
}

async function destinationOf(call: GitCall, name: string): Promise<Destination | undefined> {
  const { worktree, options } = call;
  if (name === 'HEAD' || name === '@') return { branch: worktree.branch, start: 'HEAD' };
  if (worktree.newBranches.has(name) || name === worktree.branch) return { branch: name, start: 'HEAD' };
  const start = name === '-' ? '@{-1}' : name;
  const branch = await worktree.ask(branchOf, start);
  if (branch || (await worktree.ask(commitOf, start))) return { branch, start };
  const remote = options.has('no-guess') ? undefined : await worktree.ask(remoteCommitOf, name);
  return remote ? { branch: name, start: remote } : undefined;
}

/** Nothing where the move depends on an earlier part of the command, or stays on its branch. */
function inNewWorktree({ worktree, options }: GitCall, { branch, start }: Destination) {
  const isPrepared = worktree.moved || worktree.newBranches.size > 0;
  if (isPrepared || options.has('orphan') || (branch && branch === worktree.branch)) return undefined;
  if (branch === undefined) return (folder: string) => ['--detach', folder, start];
  if (!options.has('create', 'force-create', 'track')) return (folder: string) => [folder, branch];
  const flags = [...options.spelt(['track', 'no-track']), options.has('force-create') ? '-B' : '-b', branch];
  return (folder: string) => [...flags, folder, ...(start === 'HEAD' ? [] : [start])];
}

async function moveTo(call: GitCall, { branch, start }: Destination): Promise<Outcome> {
  const { worktree, options, scene } = call;
  const differences = await differencesIn(call, start);
  if (!differences) return FAILED;
  const elsewhere = worktreeTops(worktree.checkout).filter((top) => top !== worktree.top);
  const isTaken = branch && branch !== worktree.branch && elsewhere.some((top) => currentBranch(top) === branch);
  if (isTaken && !options.has('ignore-other-worktrees')) return FAILED;
  if (options.has('force', 'discard-changes')) {
    resetAll(call, start, differences, branch !== worktree.branch || start !== 'HEAD');
    await resetSubmodules(call);
  } else {
    const inTheWay = worktree.where(
      (versions, file) =>
        versions.index === CONFLICTED ||
        (isDirty(versions) &&
          differences.has(file) &&
          versions.index !== differences.get(file) &&
          (versions.work !== undefined || isStaged(versions))),
    );
    if (inTheWay.length > 0 && !options.has('merge')) return FAILED;
  }
  if (branch && branch === worktree.branch && start !== 'HEAD') await worktree.reportDropped(['HEAD', `^${start}`]);
  if (branch === worktree.branch && differences.size === 0) return SUCCEEDED;
  worktree.reportMove(worktree.where(isDirty), inNewWorktree(call, { branch, start }));
  if (branch) worktree.newBranches.add(branch);
  worktree.branch = branch;
  // Files and folders come and go with the commit.
  if (differences.size > 0) [worktree.moved, scene.unsure] = [true, true];
  return SUCCEEDED;
}

/** What `switch` and `checkout` share. Nothing if the operand names no branch or commit. */
async function change(call: GitCall, mayDetach: boolean): Promise<Outcome | undefined> {
  const { options, scene } = call;
  const [name] = options.operands;
  const tracked = options.has('track') ? name?.replace(/^[^/]*\//, '') : undefined;
  const created = options.value('create') ?? options.value('orphan') ?? options.value('force-create') ?? tracked;
  if (created !== undefined) {
    if (!options.has('force-create') && (await hasBranch(call, created))) return FAILED;
    return /^$|^-|[ ~^:?*[\\]|\.\./.test(created) ? FAILED : moveTo(call, { branch: created, start: name ?? 'HEAD' });
  }
  if (options.has('detach')) return moveTo(call, { branch: undefined, start: name ?? 'HEAD' });
  if (name === undefined) return mayDetach ? moveTo(call, { branch: call.worktree.branch, start: 'HEAD' }) : FAILED;
  if (!isKnown(name)) return UNSURE;
  const destination = await destinationOf(call, name);
  if (!destination) return mayDetach ? undefined : scene.unsure ? UNSURE : FAILED;
  return mayDetach || (destination.branch && name !== 'HEAD') ? moveTo(call, destination) : FAILED;
}

const SHARED_OPTIONS = `f|force q|quiet m|merge d|detach t|track? orphan= guess progress recurse-submodules?
  ignore-other-worktrees`;

export const switchBranch: Subcommand = {
  options: `${SHARED_OPTIONS} c|create= C|force-create= discard-changes`,
  predict: async (call) => (call.options.operands.length > 1 ? FAILED : ((await change(call, false)) ?? FAILED)),
};

export const checkout: Subcommand = {
  options: `${SHARED_OPTIONS} b|create= B|force-create= ours theirs overlay`,
  async predict(call) {
    const { options } = call;
    const { operands, dashes } = options;
    if (operands.length === 0 || (operands.length === 1 && dashes !== 0)) {
      const outcome = await change(call, true);
      if (outcome || dashes) return outcome ?? FAILED;
    }
    if (options.has('create', 'force-create', 'orphan', 'detach')) return FAILED;
    const [first = ''] = operands;
    const hasSource = dashes === undefined ? operands.length > 1 && (await differencesIn(call, first)) : dashes > 0;
    const source = hasSource ? first : undefined;
    return restorePaths(call, {
      specs: operands.slice(hasSource ? 1 : 0),
      source,
      index: source !== undefined,
      work: true,
      overlay: !options.has('no-overlay'),
      args: ['checkout', ...options.spelt(['ours', 'theirs', 'merge', 'no-overlay']), ...(source ? [source] : [])],
    });
  },
};

/** With `--autostash`, git takes every tracked change away while it works, and may fail to put it back. */
async function integrate(call: GitCall, kind: 'merge' | 'rebase', other: string): Promise<Outcome> {
  const { worktree, scene } = call;
  const isThere = !isKnown(other) || scene.unsure || (await worktree.ask(commitOf, other));
  if (!isThere) return FAILED;
  if (await isOn(call, 'autostash', `${kind}.autostash`)) {
    if (kind === 'merge' && isKnown(other) && !scene.unsure && (await worktree.ask(isMerged, other))) return SUCCEEDED;
    await worktree.load();
    worktree.reportMove(worktree.where(isTrackedChange));
  }
  [worktree.moved, scene.unsure] = [true, true];
  return UNSURE;
}

function giveUp(call: GitCall, reset = resetStaged): Outcome {
  call.scene.effects.push({ kind: 'give-up', top: call.worktree.top });
  return reset(call, 'HEAD', new Map(), true);
}

/** `marks` are what git keeps while the operation is under way. */
async function endUnderWay(
  call: GitCall,
  marks: string[],
  end: (call: GitCall) => Outcome | Promise<Outcome>,
): Promise<Outcome> {
  const { worktree } = call;
  // With a reftable, some marks are refs and not files.
  const isRef = async (mark: string) => worktree.keeps('reftable') && !!(await worktree.ask(commitOf, mark));
  if (!marks.some((mark) => worktree.keeps(mark)) && !(await isRef(marks[0] ?? '')))
    return worktree.moved ? UNSURE : FAILED;
  await worktree.load();
  return end(call);
}

const MERGE_OPTIONS = `autostash q|quiet v|verbose s|strategy= X|strategy-option= ff ff-only edit commit squash stat n
  verify signoff S|gpg-sign? progress allow-unrelated-histories log?`;

export const merge: Subcommand = {
  options: `${MERGE_OPTIONS} abort continue m|message=`,
  predict(call) {
    if (call.options.has('abort')) return endUnderWay(call, ['MERGE_HEAD'], giveUp);
    if (call.options.has('continue')) return endUnderWay(call, ['MERGE_HEAD'], commit.predict);
    return integrate(call, 'merge', call.options.operands[0] ?? '@{upstream}');
  },
};

export const rebase: Subcommand = {
  options: `${MERGE_OPTIONS} abort skip onto= i|interactive autosquash root keep-base update-refs f|force-rebase
    r|rebase-merges? x|exec=`,
  async predict(call) {
    const { options, worktree } = call;
    if (options.has('abort', 'skip'))
      return endUnderWay(call, ['rebase-merge', 'rebase-apply'], () => giveUp(call, resetAll));
    const [upstream = options.has('root') ? 'HEAD' : '@{upstream}', branch = 'HEAD'] = options.operands;
    const onto = options.value('onto');
    // Only the commits after `upstream` are replayed.
    if (onto && !options.has('root') && isKnown(upstream + branch) && (await worktree.ask(isMerged, upstream, branch)))
      await worktree.reportDropped([upstream, `^${onto}`]);
    return integrate(call, 'rebase', upstream);
  },
};

export const pull: Subcommand = {
  options: `${MERGE_OPTIONS} r|rebase? all p|prune t|tags f|force depth= recurse-submodules?`,
  async predict(call) {
    if (call.options.operands.length === 0 && !(await call.worktree.ask(commitOf, '@{upstream}'))) return UNSURE;
    return integrate(call, (await isOn(call, 'rebase', 'pull.rebase')) ? 'rebase' : 'merge', UNKNOWN);
  },
};

export const aborting = (mark: string): Subcommand => ({
  options: 'abort skip',
  predict: async (call) => (call.options.has('abort', 'skip') ? endUnderWay(call, [mark], giveUp) : UNSURE),
});
