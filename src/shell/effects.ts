// What a shell command would do to files, stashes and commits. Nothing here knows of agents: the guard decides whose they are.
import type { Commit } from '../git/revisions.js';
import type { Stash } from '../git/stashes.js';

/** The same command for these of the effect's paths only, quoted safely and to be run where the original starts. */
export type Offer = (paths: string[]) => string | undefined;

/** A file is changed in part, or gets a new content. `removes` takes its content away, perhaps for a version from git. */
export type Writing = 'edits' | 'replaces' | 'removes';

/** How far our own `commit` or `undo` could stand in for a part of a command. */
export interface StandIn {
  /** The files for which it would do what was asked, to one author's lines. */
  byLines?: string[];
  /** The part makes a commit. */
  commits?: boolean;
  /** The commit's, if it is known. */
  message?: string | undefined;
}

/** All paths are absolute, with links in their folders resolved. `top` is that of the worktree. */
export type Effect = {
  /** The paths that this part of the command spells out, as opposed to those that a folder, a glob or git gives. */
  named?: Set<string>;
} & (
  | /** Uncommitted changes to these files would be lost, or hidden in a stash or under another name. */
  ({ kind: 'discard'; top: string; paths: string[]; offer: Offer } & StandIn)
  /** Uncommitted changes to these files would be staged or committed. `staged` has the blobs of those that are taken from the index only. */
  | ({ kind: 'stage'; top: string; paths: string[]; offer: Offer; staged?: Map<string, string> | undefined } & StandIn)
  /** Our own command would take the work of these authors, or with none the caller's, in these files or folders. `words` run it again for other files, where that can be done. */
  | {
      kind: 'take-work';
      how: 'commit' | 'undo';
      top: string;
      authors: string[];
      paths: string[];
      words: string[] | undefined;
    }
  /** Another branch or commit would be checked out under these uncommitted files. `offer` checks it out in a new worktree. */
  | { kind: 'move-branch'; top: string; paths: string[]; offer(folder: string): string | undefined }
  /** `taken` would be popped, dropped or applied. `offer` gives the same command for another stash. */
  | { kind: 'take-stash'; top: string; taken: Stash[]; all: Stash[]; offer(stash: Stash): string }
  /** A stash of at least these files would be made, beside `all`. */
  | { kind: 'make-stash'; top: string; paths: string[]; all: Stash[] }
  /** A commit would be made. `parent` is empty for a first commit, and undefined where it is not known. */
  | { kind: 'make-commit'; top: string; parent: string | undefined }
  /** A merge, rebase, cherry-pick or revert would be aborted, or one of its commits skipped. */
  | { kind: 'give-up'; top: string }
  /** These commits would leave the branch, and not be replayed. */
  | { kind: 'drop-commits'; top: string; commits: Commit[] }
  | { kind: 'remove-worktree'; top: string }
  /** Files that git ignores would be removed. Those in `single` do not lie in an ignored folder that goes as a whole. */
  | { kind: 'remove-ignored'; top: string; paths: string[]; single: string[] }
  | { kind: 'write'; paths: string[]; how: Writing }
);

export type EffectOf<Kind extends Effect['kind']> = Extract<Effect, { kind: Kind }>;

/** A command that needs no shell, and the folder where it starts. */
export interface Rerun {
  folder: string;
  words: string[];
}

/** A command as its text alone shows it. */
export interface Reading {
  /** It starts with the variable that lets it through. */
  forced: boolean;
  /** Every part of it is known to change no file. A program that we do not know is not. */
  onlyReads: boolean;
  /** Some part of it may be a build or a test. */
  mayRunProject: boolean;
  /** Its here-documents and inline programs, such as that of `python -c`. */
  scripts: string[];
  /** It starts something that may outlive it. */
  leavesJob: boolean;
  /** It runs one of our own commands. */
  isOurs: boolean;
  /** Whatever may be a file that it names, as an absolute path. */
  named(): string[];
  /** The part of it that `try` could run, if there is one: between a stash and its pop, or after a failed command's edits. */
  rerun(why: 'stash' | 'failure'): Rerun | undefined;
  /** Set if some part is known to change files. It asks the disk and git, and runs no part of the command. */
  predict: (() => Promise<Effect[]>) | undefined;
}
