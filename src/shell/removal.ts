// What is lost when files and folders are taken from where they are.
import { dirname } from 'node:path';
import { groupBy } from '../base/lists.js';
import { isWithin } from '../base/paths.js';
import { submodulesOf, worktreeTops } from '../git/checkout.js';
import type { Offer } from './effects.js';
import { isBelow, type Worktree } from './git/worktree.js';
import { MOST_WRITES, type Scene } from './scene.js';

/** More would not fit on git's command line. */
const MOST_SPECS = 200;
/** An ignored folder can be huge, so a few of its files stand for it. */
const MOST_IN_FOLDER = 50;

/** `entries` are ignored files and folders, as git names them. */
export function removeIgnored(scene: Scene, worktree: Worktree, entries: string[]): void {
  const { disk } = scene;
  const all = entries.slice(0, MOST_WRITES).map((entry) => worktree.absolute(entry.replace(/\/$/, '')));
  const single = all.filter((path) => disk.kind(path) === 'file');
  const folders = all.filter((path) => disk.kind(path) === 'folder').slice(0, MOST_WRITES / MOST_IN_FOLDER);
  const paths = [...single, ...folders.flatMap((folder) => disk.files(folder, MOST_IN_FOLDER))];
  if (paths.length > 0) scene.effects.push({ kind: 'remove-ignored', top: worktree.top, paths, single });
}

export const IGNORED = ['--others', '--ignored', '--exclude-standard', '--directory'];

async function removeFrom(scene: Scene, worktree: Worktree, paths: string[], offer: Offer): Promise<void> {
  const roots = paths.map((path) => worktree.relative(path));
  const specs = roots.length > MOST_SPECS ? [] : roots.map((root) => `:(literal)${root || '.'}`);
  const listed = await worktree.list(worktree.top, ['--cached', '--others', '--exclude-standard'], specs);
  const files = [...new Set(listed)].filter(isBelow(roots)).filter((file) => scene.disk.kind(worktree.absolute(file)));
  const hasFolder = paths.some((path) => scene.disk.kind(path) === 'folder');
  const known = new Set(files);
  const ignored =
    files.length > 0 && hasFolder
      ? (await worktree.list(worktree.top, IGNORED, specs))?.filter(isBelow(roots))
      : roots.filter((root) => !known.has(root));
  if (listed) removeIgnored(scene, worktree, ignored ?? []);
  // Most removals are of ignored files, and need no look at the rest of the worktree.
  if (files.length > 0) {
    await worktree.load();
    worktree.report('discard', files, (own) => offer(own.map((file) => worktree.absolute(file))));
    scene.announceWrite(
      files.map((file) => worktree.absolute(file)),
      'removes',
    );
  }
  for (const file of new Set([...files, ...roots])) worktree.changeOnDisk(file, false);
}

export async function remove(scene: Scene, paths: string[], offer: Offer): Promise<void> {
  const { disk } = scene;
  const folders = paths.filter((path) => disk.kind(path) === 'folder');
  const home = folders.length > 0 ? scene.worktreeAt(scene.start) : undefined;
  const tops = home ? [...worktreeTops(home.checkout), ...submodulesOf(home.top)] : [];
  const inside = tops.filter((top) => disk.kind(top) && folders.some((folder) => isWithin(folder, top)));
  for (const top of inside) scene.effects.push({ kind: 'remove-worktree', top });
  const worktreeOf = (path: string) => scene.worktreeAt(disk.kind(path) === 'folder' ? path : dirname(path));
  for (const [worktree, group] of groupBy(new Set([...paths, ...inside]), worktreeOf)) {
    if (worktree) await removeFrom(scene, worktree, group, offer);
    else
      scene.announceWrite(
        group.flatMap((path) => disk.files(path, MOST_WRITES)),
        'removes',
      );
  }
  for (const path of paths) disk.set(path, undefined);
}
