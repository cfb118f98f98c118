// What is lost when files and folders are taken from where they are.
import { dirname } from 'node:path';
import { groupBy } from '../base/lists.js';
import { isWithin } from '../base/paths.js';
import { worktreeTops } from '../git/checkout.js';
import type { Offer } from './effects.js';
import { isBelow, type Worktree } from './git/worktree.js';
import { MOST_WRITES, type Scene } from './scene.js';

/** More would not fit on git's command line. */
const MOST_SPECS = 200;

async function removeFrom(scene: Scene, worktree: Worktree, paths: string[], offer: Offer): Promise<void> {
  const roots = paths.map((path) => worktree.relative(path));
  const specs = roots.length > MOST_SPECS ? [] : roots.map((root) => `:(literal)${root || '.'}`);
  const listed = await worktree.list(worktree.top, ['--cached', '--others', '--exclude-standard'], specs);
  const files = [...new Set(listed)].filter(isBelow(roots)).filter((file) => scene.disk.kind(worktree.absolute(file)));
  // Most removals are of ignored files, and need no look at the rest of the worktree.
  if (files.length > 0) {
    await worktree.load();
    worktree.report('discard', files, (own) => offer(own.map((file) => worktree.absolute(file))));
    scene.announceWrite(
      files.map((file) => worktree.absolute(file)),
      true,
    );
  }
  for (const file of new Set([...files, ...roots])) worktree.changeOnDisk(file, false);
}

export async function remove(scene: Scene, paths: string[], offer: Offer): Promise<void> {
  const { disk } = scene;
  const folders = paths.filter((path) => disk.kind(path) === 'folder');
  const home = scene.worktreeAt(scene.start);
  const tops = home && folders.length > 0 ? worktreeTops(home.checkout) : [];
  const inside = tops.filter((top) => disk.kind(top) && folders.some((folder) => isWithin(folder, top)));
  const worktreeOf = (path: string) => scene.worktreeAt(disk.kind(path) === 'folder' ? path : dirname(path));
  for (const [worktree, group] of groupBy(new Set([...paths, ...inside]), worktreeOf)) {
    if (worktree) await removeFrom(scene, worktree, group, offer);
    else
      scene.announceWrite(
        group.flatMap((path) => disk.files(path, MOST_WRITES)),
        true,
      );
  }
  for (const path of paths) disk.set(path, undefined);
}
