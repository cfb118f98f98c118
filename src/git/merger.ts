// Merges commits in the scratch repository, to see where they meet and whether they conflict there.

import { remembering } from './merge-bases.js';
import { inside, type Merged, mergeIn, renamesIn } from './scratch.js';
import { type Changes, changesBetween, type PathChange } from './worktree.js';

/** Two commits, and the one at which they parted. */
export interface MergeCommits {
  base: string;
  ours: string;
  theirs: string;
}

/** The paths that both changed, or where one has a file and the other a folder. */
export function meetingPaths(ours: Changes, theirs: Changes): Set<string> {
  const paths = new Set([...ours.keys()].filter((path) => theirs.has(path)));
  const addClashes = (files: Changes, folders: Changes) => {
    for (const path of folders.keys()) {
      for (let end = path.indexOf('/'); end >= 0; end = path.indexOf('/', end + 1)) {
        const folder = path.slice(0, end);
        if (files.has(folder)) paths.add(folder).add(path);
      }
    }
  };
  addClashes(ours, theirs);
  addClashes(theirs, ours);
  return paths;
}

/** What can be told without a merge: both added the file, or one deleted what the other changed. */
function plainlyConflicts(ours: PathChange | undefined, theirs: PathChange | undefined, renamed: boolean): boolean {
  if (!ours || !theirs || ours.version === theirs.version || renamed) return false;
  return ours.status === 'A' || ours.status === 'D' || theirs.status === 'D';
}

/** It asks git each question once. */
export class Merger {
  readonly #changes = remembering<Changes>();
  readonly #renames = remembering<Map<string, string>>();
  readonly #merged = remembering<Merged | undefined>();

  constructor(readonly scratch: string) {}

  changes(top: string, base: string, commit: string): Promise<Changes> {
    return this.#changes(`${base} ${commit}`, () => changesBetween(top, base, commit, inside(this.scratch)));
  }

  /** What a file of `base` is called in `commit`. */
  async nameIn(top: string, base: string, commit: string, path: string): Promise<string> {
    if ((await this.changes(top, base, commit)).get(path)?.status !== 'D') return path;
    const renames = await this.#renames(`${base} ${commit}`, () => renamesIn(this.scratch, top, base, commit));
    return renames.get(path) ?? path;
  }

  /** The attributes of the worktree at `top` apply. */
  merged(top: string, { ours, theirs }: MergeCommits): Promise<Merged | undefined> {
    return this.#merged(`${ours} ${theirs}`, () => mergeIn(this.scratch, top, [ours, theirs]));
  }

  /** The paths that the two have changed differently, in order, each with whether it conflicts. */
  async overlaps(top: string, merge: MergeCommits): Promise<Map<string, boolean>> {
    const { base, ours, theirs } = merge;
    const [ourChanges, theirChanges] = [await this.changes(top, base, ours), await this.changes(top, base, theirs)];
    const overlaps = new Map<string, boolean>();
    for (const path of [...meetingPaths(ourChanges, theirChanges)].sort()) {
      const conflicts = (await this.merged(top, merge))?.conflicts;
      const [our, their] = [ourChanges.get(path), theirChanges.get(path)];
      // Git reports the conflict of a renamed file under its new name. Both sides know it by the old one.
      const ourName = await this.nameIn(top, base, ours, path);
      const theirName = await this.nameIn(top, base, theirs, path);
      const conflict = conflicts
        ? conflicts.has(path) || (ourName !== theirName && (conflicts.has(ourName) || conflicts.has(theirName)))
        : plainlyConflicts(our, their, ourName !== theirName);
      if (conflict || (our && their && our.version !== their.version)) overlaps.set(path, conflict);
    }
    return overlaps;
  }
}
