// Commands that remove or rename files.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isWithin } from '../../base/paths.js';
import { worktreeTops } from '../../git/checkout.js';
import { FAILED, SUCCEEDED, UNSURE } from '../program.js';
import { moveOffer, transfersOf } from '../programs/files.js';
import { IGNORED, remove, removeIgnored } from '../removal.js';
import { isKnown } from '../unknown.js';
import { isInIndex, matching, matchingEach } from './pathspecs.js';
import type { GitCall, Subcommand } from './subcommand.js';
import { isBelow, isDirty, isStaged, isUnstaged, isUntracked } from './worktree.js';

export const clean: Subcommand = {
  options: 'f|force d x X q|quiet e|exclude=',
  async predict(call) {
    const { options, worktree, settings, cwd } = call;
    if (!options.has('force') && settings.get('clean.requireforce') !== 'false') return UNSURE;
    const specs = options.operands.length > 0 ? options.operands : ['.'];
    const matches = await matching(call, specs);
    if (!matches) return FAILED;
    let files = worktree.where((versions, file) => isUntracked(versions) && matches(file) && !options.has('X'));
    const sparesFolders = !options.has('d') && options.operands.length === 0;
    if (files.length > 0 && (sparesFolders || options.has('exclude'))) {
      const flags = [
        '--others',
        '--exclude-standard',
        ...options.spelt(['exclude']),
        ...(sparesFolders ? ['--directory'] : []),
      ];
      if (!flags.every(isKnown)) return UNSURE;
      const listed = new Set(await worktree.list(cwd, flags, []));
      files = files.filter((file) => listed.has(file));
    }
    // With a pattern to spare, which ignored files go is not followed.
    if (options.has('x', 'X') && !options.has('exclude') && specs.every(isKnown)) {
      const ignored = (await worktree.list(cwd, IGNORED, specs)) ?? [];
      const isSpared = (entry: string) =>
        entry.endsWith('/') && (sparesFolders || existsSync(join(worktree.absolute(entry), '.git')));
      removeIgnored(
        call.scene,
        worktree,
        ignored.filter((entry) => !isSpared(entry)),
      );
    }
    worktree.report('discard', files, (own) => worktree.command(['clean', '-f'], own), {
      byLines: files.filter((file) => worktree.get(file).head === undefined),
    });
    for (const file of files) worktree.set(file, { work: undefined });
    if (!sparesFolders && options.spelt(['force']).length > 1) await removeNested(call, specs);
    return SUCCEEDED;
  },
};

/** With two `-f`, clean also removes the worktrees that lie inside this one. */
async function removeNested({ options, worktree, scene, cwd }: GitCall, specs: string[]): Promise<void> {
  const flags = ['--others', ...(options.has('x') ? [] : ['--exclude-standard']), ...options.spelt(['exclude'])];
  const nested = worktreeTops(worktree.checkout).filter((top) => top !== worktree.top && isWithin(worktree.top, top));
  if (nested.length === 0 || !flags.every(isKnown)) return;
  const listed = new Set((await worktree.list(cwd, flags, specs))?.map((file) => file.replace(/\/$/, '')));
  const removed = nested.filter((top) => listed.has(worktree.relative(top)));
  await remove(scene, removed, () => undefined);
}

async function inIndex({ worktree, scene }: GitCall, matches: (file: string) => boolean): Promise<string[]> {
  const files = new Set([...(await worktree.tracked()), ...worktree.where(isInIndex)]);
  scene.budget.spend('comparisons', files.size);
  return [...files].filter((file) => matches(file) && isInIndex(worktree.get(file)));
}

export const rm: Subcommand = {
  options: 'f|force r cached q|quiet ignore-unmatch sparse',
  async predict(call) {
    const { options, worktree, scene, cwd } = call;
    const specs = options.operands;
    const matches = await (options.has('ignore-unmatch')
      ? matching(call, specs)
      : matchingEach(call, specs, isInIndex));
    const hasFolder = specs.some((spec) => scene.disk.kind(scene.disk.locate(cwd, spec)) === 'folder');
    if (!matches || (hasFolder && !options.has('r'))) return FAILED;
    const files = await inIndex(call, matches);
    const present = files.filter((file) => worktree.get(file).work !== undefined);
    const cached = options.has('cached');
    const isRefused = (file: string) => {
      const versions = worktree.get(file);
      return cached ? isStaged(versions) && isUnstaged(versions) : isDirty(versions);
    };
    if (!options.has('force') && present.some(isRefused)) return FAILED;
    const offer = (own: string[]) => worktree.command(['rm', ...options.spelt(['force', 'cached'])], own);
    if (!cached) worktree.report('discard', present, offer);
    // Taking a new file out of the index only unstages it.
    const deleted = files.filter(
      (file) => worktree.get(file).head !== undefined && (cached || !worktree.get(file).work),
    );
    worktree.report('stage', deleted, offer);
    if (!cached)
      scene.announceWrite(
        present.map((file) => worktree.absolute(file)),
        'removes',
      );
    for (const file of files) worktree.set(file, cached ? { index: undefined } : { index: undefined, work: undefined });
    if (!cached) for (const file of present) scene.disk.set(worktree.absolute(file), undefined);
    return SUCCEEDED;
  },
};

export const mv: Subcommand = {
  options: 'f|force k v|verbose',
  async predict(call) {
    const { options, worktree, scene, cwd } = call;
    const { disk } = scene;
    if (!options.operands.every(isKnown)) return UNSURE;
    const transfers = transfersOf(scene, cwd, options) ?? [];
    const tracked = await inIndex(call, isBelow(transfers.map(({ from }) => worktree.relative(from))));
    const isBad = ({ from, to }: (typeof transfers)[number]) =>
      !disk.kind(from) ||
      !tracked.some(isBelow([worktree.relative(from)])) ||
      (disk.kind(to) && (!options.has('force') || disk.kind(to) === 'folder'));
    if (transfers.length === 0 || transfers.some(isBad)) return options.has('k') || scene.unsure ? UNSURE : FAILED;
    // A folder takes its untracked files along.
    const files = [...new Set([...tracked, ...worktree.where(isUntracked)])];
    const moves = transfers.flatMap(({ from, to }) => {
      const [source, target] = [worktree.relative(from), worktree.relative(to)];
      return files.filter(isBelow([source])).map((file) => [file, target + file.slice(source.length)] as const);
    });
    const program = ['git', 'mv', ...options.spelt(['force'])];
    worktree.report(
      'discard',
      moves.map(([file]) => file),
      (own) =>
        scene.worktreeAt(scene.start) === worktree
          ? moveOffer(
              scene,
              program,
              transfers,
              own.map((file) => worktree.absolute(file)),
            )
          : undefined,
    );
    scene.announceWrite(
      moves.map(([from]) => worktree.absolute(from)),
      'removes',
    );
    scene.announceWrite(
      moves.map(([, to]) => worktree.absolute(to)),
      'replaces',
    );
    for (const [from, to] of moves) {
      const { index, work } = worktree.get(from);
      worktree.set(to, { index, work });
      worktree.set(from, { index: undefined, work: undefined });
    }
    for (const { from, to } of transfers) {
      disk.set(to, disk.kind(from));
      disk.set(from, undefined);
    }
    scene.unsure ||= transfers.some(({ to }) => disk.kind(to) === 'folder');
    return SUCCEEDED;
  },
};

export const removeWorktree: Subcommand = {
  options: 'f|force',
  async predict({ options, worktree, scene, cwd }) {
    const [name = ''] = options.operands;
    const tops = worktreeTops(worktree.checkout);
    const byEnding = tops.filter((top) => top.replaceAll('\\', '/').endsWith(`/${name}`));
    const top = byEnding.length === 1 ? byEnding[0] : tops.find((each) => each === scene.disk.target(cwd, name));
    const removed = top && top !== worktree.checkout.mainTop && existsSync(join(top, '.git')) && scene.worktreeAt(top);
    const force = options.values('force').length;
    if (!removed || (removed.keeps('locked') && force < 2)) return UNSURE;
    await removed.load();
    if (force === 0 && removed.where(isDirty).length > 0) return UNSURE;
    scene.effects.push({ kind: 'remove-worktree', top: removed.top });
    removeIgnored(scene, removed, (await removed.list(removed.top, IGNORED, [])) ?? []);
    removed.report('discard', removed.where(isDirty));
    scene.disk.set(removed.top, undefined);
    return SUCCEEDED;
  },
};
