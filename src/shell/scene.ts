// All that one command has done so far, as far as we can tell.

import { dirname, isAbsolute, relative, resolve } from 'node:path';
import { inRealFolder, isWithin, LONGEST_PATH, realPath } from '../base/paths.js';
import { findCheckout } from '../git/checkout.js';
import { Budget } from './budget.js';
import { Disk } from './disk.js';
import type { Effect, Writing } from './effects.js';
import { Worktree } from './git/worktree.js';
import { isKnown } from './unknown.js';

/** Of one part of a command. Each is compared with every claim. */
export const MOST_WRITES = 500;

export class Scene {
  readonly effects: Effect[] = [];
  readonly budget = new Budget();
  readonly disk = new Disk(this.budget);
  /** Where the command starts. */
  readonly start: string;
  /** Something ran that we cannot follow, so a folder or a branch that is not there now may be there by then. */
  unsure = false;
  /** Folders that the command makes repositories of. */
  readonly newRepositories: string[] = [];
  /** The words that are written out in the command, and come from no glob or other command. */
  readonly literals = new Set<string>();
  #worktrees = new Map<string, Worktree>();

  constructor(cwd: string) {
    this.start = realPath(cwd);
  }

  worktreeAt(folder: string): Worktree | undefined {
    if (!isKnown(folder)) return undefined;
    const checkout = findCheckout(folder);
    if (!checkout) return undefined;
    const isNearer = (made: string) => made !== checkout.top && isWithin(checkout.top, made) && isWithin(made, folder);
    if (this.newRepositories.some(isNearer)) return undefined;
    const worktree = this.#worktrees.get(checkout.top) ?? new Worktree(checkout, this);
    this.#worktrees.set(checkout.top, worktree);
    return worktree;
  }

  /** Records the effect, and leaves the disk as it is. */
  announceWrite(paths: string[], how: Writing): void {
    if (paths.length > 0) this.effects.push({ kind: 'write', paths: paths.slice(0, MOST_WRITES), how });
  }

  /** False if one of them cannot be written. */
  write(paths: string[], replaces: boolean): boolean {
    const { disk } = this;
    const isWritable = (path: string) => disk.kind(dirname(path)) === 'folder' && disk.kind(path) !== 'folder';
    const files = paths.filter(
      (path) => isKnown(path) && !/^\/(dev(?!\/shm\/)|proc)\//.test(path) && disk.kind(path) !== 'device',
    );
    const written = files.filter((path) => isWritable(path) || (this.unsure && !disk.kind(dirname(path))));
    this.announceWrite(written, replaces ? 'replaces' : 'edits');
    for (const path of written) {
      disk.set(path, 'file');
      const worktree = this.worktreeAt(dirname(path));
      worktree?.changeOnDisk(worktree.relative(path), true);
    }
    return written.length === files.length;
  }

  /** Sets `named` on the effects from index `first` on. In `sudo rm a`, those that `rm` has named already stay as they are. */
  name(first: number, cwd: string, words: string[]): void {
    const effects = this.effects.slice(first).filter(({ named }) => !named);
    if (effects.length === 0) return;
    const pathOf = (word: string): string => (isAbsolute(word) ? inRealFolder(word) : resolve(cwd, word));
    const spelt = words.filter((word) => this.literals.has(word) && word.length <= LONGEST_PATH);
    const named = new Set(spelt.map((word) => pathOf(word.replace(/^:\(literal\)/, ''))));
    for (const effect of effects) effect.named = named;
  }

  /** A path as an offer spells it. */
  spell(path: string): string {
    return relative(this.start, path) || '.';
  }
}
