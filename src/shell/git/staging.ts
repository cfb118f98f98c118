import { headCommit } from '../../git/head.js';
import { commitOf } from '../../git/revisions.js';
import { CONFLICTED, INTENDED } from '../../git/status.js';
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
    worktree.report('stage', files, (own) => worktree.command(['add', ...options.spelt(['chmod'])], own), {
      byLines: files,
    });
    for (const file of files) worktree.set(file, { index: worktree.get(file).work });
    return SUCCEEDED;
  },
};

/** What our own `commit` cannot do. */
const SPECIAL_OPTIONS = `C|reuse-message= c|reedit-message= author= date= fixup= squash= trailer= cleanup= amend s|signoff
  S|gpg-sign? no-gpg-sign reset-author`;
const SPECIAL_NAMES = SPECIAL_OPTIONS.split(/\s+/).map((entry) => entry.replace(/^.\||[=?]$/g, ''));

function messageOf({ options, input, cwd, scene: { disk } }: GitCall): string | undefined {
  const file = options.value('file');
  const read = (path: string): string => disk.text(path) ?? '';
  const message = file === '-' ? input : file ? read(disk.locate(cwd, file)) : options.values('message').join('\n\n');
  return isKnown(message) && message.trim() !== '' ? message : undefined;
}

async function parentOfCommit({ options, worktree }: GitCall): Promise<string | undefined> {
  if (worktree.moved) return undefined;
  if (options.has('amend')) return (await worktree.reportDropped(['HEAD'], 1))[0]?.parent;
  return headCommit(worktree.checkout) ?? (await worktree.ask(commitOf, 'HEAD')) ?? '';
}

export const commit: Subcommand = {
  options: `${SPECIAL_OPTIONS} m|message= F|file= n|no-verify no-edit allow-empty allow-empty-message
    a|all i|include o|only q|quiet v|verbose e|edit u|untracked-files? status`,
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
    worktree.report('stage', files, undefined, {
      staged,
      commits: true,
      message: messageOf(call),
      // Ours takes an author's lines as they are on disk, so it cannot stand in for a commit of a partly staged file.
      byLines: options.has(...SPECIAL_NAMES) ? [] : files.filter((file) => !partlyStaged.has(file)),
    });
    for (const file of fromDisk) worktree.set(file, { index: worktree.get(file).work });
    for (const file of files) worktree.set(file, { head: worktree.get(file).index });
    const commits = files.length > 0 || options.has('amend', 'allow-empty');
    if (!commits && !call.scene.unsure && specs.every(isKnown)) return FAILED;
    call.scene.effects.push({ kind: 'make-commit', top: worktree.top, parent: await parentOfCommit(call) });
    worktree.moved = true;
    return commits ? SUCCEEDED : UNSURE;
  },
};
