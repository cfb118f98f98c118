// Commands that put committed or staged versions back.
import { CONFLICTED, type Versions } from '../../git/status.js';
import { FAILED, type Outcome, SUCCEEDED, UNSURE } from '../program.js';
import { isKnown } from '../unknown.js';
import { isInIndex, matching, matchingEach } from './pathspecs.js';
import { type Differences, differencesIn, type GitCall, type Subcommand, versionIn } from './subcommand.js';
import { resetSubmodules } from './submodules.js';
import { isStaged, isTrackedChange, isUnstaged } from './worktree.js';

/** Its staged version is nowhere else. */
const isPartlyStaged = (file: Versions): boolean => isStaged(file) && isUnstaged(file) && file.index !== CONFLICTED;

/** With `doesMore`, the command also moves HEAD or ends an operation, so no command for some files can stand in for it. */
function overwrite(call: GitCall, files: string[], source: string, differences: Differences, doesMore: boolean): void {
  const { worktree } = call;
  const args = ['restore', `--source=${source}`, '--staged', '--worktree'];
  const losing = files.filter(
    (file) => worktree.get(file).work !== versionIn(differences, call, file) || isPartlyStaged(worktree.get(file)),
  );
  worktree.report('discard', losing, (own) => (doesMore ? undefined : worktree.command(args, own)), {
    byLines: doesMore ? [] : losing.filter((file) => !differences.has(file)),
  });
  for (const file of files) {
    const version = versionIn(differences, call, file);
    worktree.set(file, { head: version, index: version, work: version });
  }
}

/** As `reset --hard` does. An untracked file is lost only if the commit has one of its name. */
export function resetAll(call: GitCall, source: string, differences: Differences, doesMore: boolean): Outcome {
  const files = call.worktree.where(
    (versions, file) => isTrackedChange(versions) || differences.get(file) !== undefined,
  );
  overwrite(call, files, source, differences, doesMore);
  return SUCCEEDED;
}

/** As `reset --merge` does: what is staged is lost, and what is not stays. */
export function resetStaged(call: GitCall, source: string, differences: Differences, doesMore: boolean): Outcome {
  const { worktree } = call;
  const inTheWay = worktree.where(
    (versions, file) =>
      isPartlyStaged(versions) ||
      (differences.has(file) && versions.index !== CONFLICTED && versions.work !== versions.index),
  );
  if (inTheWay.length > 0) return FAILED;
  overwrite(call, worktree.where(isStaged), source, differences, doesMore);
  return SUCCEEDED;
}

interface Restoring {
  specs: string[];
  /** The index, if it is not given. */
  source: string | undefined;
  index: boolean;
  work: boolean;
  /** Files that the source does not have are left alone. */
  overlay: boolean;
  /** The words of the same command, before its paths. */
  args: string[];
}

function restoreMatching(call: GitCall, how: Restoring, matches: (file: string) => boolean, differences: Differences) {
  const { worktree, scene } = call;
  const wanted = (file: string) => (how.source ? versionIn(differences, call, file) : worktree.get(file).index);
  const isTouched = (file: string) =>
    matches(file) && (wanted(file) !== undefined || (!how.overlay && isInIndex(worktree.get(file))));
  const files = worktree.where((_, file) => isTouched(file));
  const losing = files.filter((file) => {
    const versions = worktree.get(file);
    return (
      (how.work && versions.work !== wanted(file)) ||
      (how.index && isPartlyStaged(versions) && versions.index !== wanted(file))
    );
  });
  worktree.report('discard', losing, (own) => worktree.command(how.args, own), {
    byLines: how.work ? losing.filter((file) => wanted(file) === worktree.get(file).head) : [],
  });
  const written = how.work
    ? [...differences.keys()].filter((file) => matches(file) && (wanted(file) || !how.overlay))
    : [];
  scene.announceWrite(
    written
      .filter((file) => worktree.get(file).work !== wanted(file) || !worktree.original(file))
      .map((file) => worktree.absolute(file)),
    'removes',
  );
  for (const file of new Set([...files, ...written])) {
    const version = wanted(file);
    worktree.set(file, { ...(how.index && { index: version }), ...(how.work && { work: version }) });
  }
  if (!how.specs.every(isKnown)) worktree.lost = true;
  return SUCCEEDED;
}

export async function restorePaths(call: GitCall, how: Restoring): Promise<Outcome> {
  const { worktree, options } = call;
  const { specs, source } = how;
  const differences = await differencesIn(call, source ?? 'HEAD');
  if (!differences || specs.length === 0) return FAILED;
  if (differences.size > 0) await worktree.tracked();
  const isUsable = (versions: Versions, file: string) =>
    (source !== undefined && versionIn(differences, call, file) !== undefined) ||
    ((!source || !how.overlay) && isInIndex(versions));
  const matches = await matchingEach(call, specs, isUsable, { source, others: [...differences.keys()] });
  if (!matches) return FAILED;
  const conflicts = source ? [] : worktree.where(({ index }, file) => index === CONFLICTED && matches(file));
  if (conflicts.length > 0 && !options.has('ours', 'theirs', 'merge')) return FAILED;
  return restoreMatching(call, how, matches, differences);
}

export const restore: Subcommand = {
  options: 's|source= S|staged W|worktree q|quiet ours theirs m|merge overlay progress recurse-submodules',
  predict(call) {
    const { options } = call;
    const index = options.has('staged');
    return restorePaths(call, {
      specs: options.operands,
      source: options.value('source') ?? (index ? 'HEAD' : undefined),
      index,
      work: options.has('worktree') || !index,
      overlay: options.has('overlay'),
      args: ['restore', ...options.spelt(['source', 'staged', 'worktree', 'ours', 'theirs', 'merge', 'overlay'])],
    });
  },
};

export const reset: Subcommand = {
  options: 'hard merge keep soft mixed q|quiet refresh recurse-submodules?',
  async predict(call) {
    const { options, worktree, scene, cwd } = call;
    const [first] = options.operands;
    const isFile = first !== undefined && scene.disk.kind(scene.disk.locate(cwd, first)) !== undefined;
    const named =
      first !== undefined && options.dashes !== 0 && (!isFile || options.dashes)
        ? await differencesIn(call, first)
        : undefined;
    const [source, differences] = named && first ? [first, named] : ['HEAD', new Map()];
    const specs = options.operands.slice(named ? 1 : 0);
    if (specs.length > 0 && options.has('hard', 'merge', 'keep', 'soft')) return FAILED;
    if (!named && first && options.dashes !== 0 && !isFile) return FAILED;
    const moves = specs.length === 0 && source !== 'HEAD' && source !== '@';
    if (moves) await worktree.reportDropped(['HEAD', `^${source}`]);
    worktree.moved ||= moves;
    const doesMore = moves || worktree.keeps('MERGE_HEAD');
    if (options.has('hard')) {
      await resetSubmodules(call);
      return resetAll(call, source, differences, doesMore);
    }
    if (options.has('merge')) return resetStaged(call, source, differences, doesMore);
    if (options.has('soft')) return SUCCEEDED;
    if (options.has('keep') || !isKnown(source)) {
      worktree.lost = true;
      return UNSURE;
    }
    const matches = specs.length > 0 ? await matching(call, specs) : () => true;
    if (!matches) return FAILED;
    const how = { specs, source, index: true, work: false, overlay: false, args: ['reset', '-q', source] };
    // Without paths HEAD moves too, so afterwards nothing is staged, whatever the commit holds.
    return restoreMatching(call, how, matches, specs.length > 0 ? differences : new Map());
  },
};
