import { headCommit } from '../../git/head.js';
import { commitOf } from '../../git/revisions.js';
import { CONFLICTED, INTENDED } from '../../git/uncommitted.js';
import { FAILED, SUCCEEDED, UNSURE } from '../program.js';
import { isKnown } from '../unknown.js';
import { isInIndex, isKnownToGit, matchingEach } from './pathspecs.js';
import type { GitCall, Subcommand } from './subcommand.js';
import { isStaged, isUnstaged } from './worktree.js';

export const add: Subcommand = {
  options: 'A|all u|update f|force v|verbose N|intent-to-add ignore-removal ignore-errors renormalize sparse chmod=',
  async predict(call) {
    const { options, worktree } = call;
    const specs = options.operands.length === 0 && options.has('all', 'update') ? [':/'] : options.operands;
    const matches = await matchingEach(
      { ...call, literal: call.literal && specs === options.operands },
      specs,
      (versions) => isInIndex(versions) || versions.work !== undefined,
      { mayBeNew: true },
    );
    if (!matches) return FAILED;
    const files = worktree.where(
      ({ index, work }, file) =>
        index !== work &&
        matches(file) &&
        (index !== undefined || !options.has('update', 'renormalize')) &&
        (work !== undefined || !options.has('ignore-removal', 'no-all')),
    );
    if (options.has('intent-to-add')) {
      for (const file of files) worktree.set(file, { index: worktree.get(file).index ?? INTENDED });
      return SUCCEEDED;
    }
    worktree.report('stage', files, (own) => worktree.command(['add', ...options.spelt(['chmod'])], own));
    for (const file of files) worktree.set(file, { index: worktree.get(file).work });
    return SUCCEEDED;
  },
};

const KEPT_OPTIONS = `m|message= F|file= C|reuse-message= c|reedit-message= author= date= fixup= squash= trailer= cleanup=
  amend n|no-verify s|signoff S|gpg-sign? no-gpg-sign no-edit reset-author allow-empty allow-empty-message`;
const KEPT_NAMES = KEPT_OPTIONS.split(/\s+/).map((entry) => entry.replace(/^.\||[=?]$/g, ''));

/** A commit by name takes files as they are on disk, so it cannot stand in for one of a partly staged file. */
function commitOffer({ options, worktree, input, cwd, scene }: GitCall, partlyStaged: Set<string>, own: string[]) {
  if (worktree.keeps('MERGE_HEAD') || own.some((file) => partlyStaged.has(file))) return undefined;
  const file = options.value('file');
  const message = file === undefined ? [] : file === '-' ? ['-m', input] : ['-F', scene.disk.locate(cwd, file)];
  const commit = worktree.command(
    ['commit', ...options.spelt(KEPT_NAMES.filter((name) => name !== 'file')), ...message],
    own,
  );
  const untracked = own.filter((name) => worktree.original(name)?.index === undefined && worktree.original(name)?.work);
  return commit && untracked.length > 0 ? `${worktree.command(['add'], untracked)} && ${commit}` : commit;
}

async function parentOfCommit({ options, worktree }: GitCall): Promise<string | undefined> {
  if (worktree.moved) return undefined;
  if (options.has('amend')) return (await worktree.reportDropped(['HEAD'], 1))[0]?.parent;
  return headCommit(worktree.checkout) ?? (await worktree.ask(commitOf, 'HEAD')) ?? '';
}

export const commit: Subcommand = {
  options: `${KEPT_OPTIONS} a|all i|include o|only q|quiet v|verbose e|edit u|untracked-files? status`,
  async predict(call) {
    const { options, worktree } = call;
    const specs = options.operands;
    const only = options.has('only') || (specs.length > 0 && !options.has('include'));
    if (specs.length > 0 && (options.has('all') || (only && worktree.keeps('MERGE_HEAD')))) return FAILED;
    if (
      options.value('message') === '' &&
      options.values('message').length === 1 &&
      !options.has('allow-empty-message')
    )
      return FAILED;
    const matches = await matchingEach(call, specs, isKnownToGit);
    if (!matches) return FAILED;
    const fromDisk = new Set(
      worktree.where((versions, file) =>
        options.has('all') ? isUnstaged(versions) : matches(file) && isKnownToGit(versions),
      ),
    );
    if (worktree.where(({ index }, file) => index === CONFLICTED && !fromDisk.has(file)).length > 0) return FAILED;
    const files = worktree.where((versions, file) =>
      fromDisk.has(file) ? versions.work !== versions.head : !only && isStaged(versions),
    );
    const partlyStaged = new Set(
      files.filter((file) => !fromDisk.has(file) && worktree.get(file).index !== worktree.get(file).work),
    );
    const blobs = [...partlyStaged].map(
      (file) => [file, /^\d+ (\w+)$/.exec(worktree.get(file).index ?? '')?.[1] ?? ''] as const,
    );
    const staged = new Map(blobs.filter(([, blob]) => blob));
    worktree.report('stage', files, (own) => commitOffer(call, partlyStaged, own), { prepares: true, staged });
    for (const file of fromDisk) worktree.set(file, { index: worktree.get(file).work });
    for (const file of files) worktree.set(file, { head: worktree.get(file).index });
    const commits = files.length > 0 || options.has('amend', 'allow-empty');
    if (!commits && !call.scene.unsure && specs.every(isKnown)) return FAILED;
    call.scene.effects.push({ kind: 'make-commit', top: worktree.top, parent: await parentOfCommit(call) });
    worktree.moved = true;
    return commits ? SUCCEEDED : UNSURE;
  },
};
