// What a shell command would do to uncommitted files. Nothing here knows of agents: the guard decides whose files they are.
import type { Stash } from '../git/stashes.js';

/** The same command for these of the effect's paths only, quoted safely and to be run where the original starts. */
export type Offer = (paths: string[]) => string | undefined;

/** All paths are absolute, with links in their folders resolved. `top` is that of the worktree. */
export type Effect =
  /** Uncommitted changes to these files would be lost, or hidden in a stash or under another name. */
  | { kind: 'discard'; paths: string[]; offer: Offer }
  /** Uncommitted changes to these files would be staged or committed. */
  | { kind: 'stage'; paths: string[]; offer: Offer }
  /** Another branch or commit would be checked out under the worktree's uncommitted files, which are these. */
  | { kind: 'move-branch'; top: string; paths: string[]; branch: string | undefined }
  /** `taken` would be popped, dropped or applied. `offer` gives the same command for another stash. */
  | { kind: 'take-stash'; top: string; taken: Stash[]; all: Stash[]; offer(stash: Stash): string }
  /** A stash would be made, beside these. */
  | { kind: 'make-stash'; top: string; all: Stash[] }
  /** These files would be made, changed or removed. With `replaces`, nothing of their content would be left. */
  | { kind: 'write'; paths: string[]; replaces: boolean };

/** A command as its text alone shows it. */
export interface Reading {
  /** It starts with the variable that lets it through. */
  forced: boolean;
  /** Every part of it is known to change no file. A program that we do not know is not. */
  onlyReads: boolean;
  /** Its here-documents and inline programs, such as that of `python -c`. */
  scripts: string[];
  /** It starts something that may outlive it. */
  leavesJob: boolean;
  /** Set if some part is known to change files. It asks the disk and git, and runs no part of the command. */
  predict: (() => Promise<Effect[]>) | undefined;
}
