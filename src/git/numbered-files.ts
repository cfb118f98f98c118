// Two sides that each add `migrations/0008_*.sql` merge cleanly, and the result is broken.
import { groupBy } from '../base/lists.js';
import { decode, fields, git } from './run.js';
import type { Changes } from './worktree.js';

/** The folder, the number as it is written, and the name up to its extensions. A date is no number. */
const NUMBERED = /^((?:.*\/)?)(?!\d{4}-\d\d-\d\d)(V?\d+[_-])([^/.]*)[^/]*$/s;

interface Numbered {
  folder: string;
  /** Such as `migrations/0008_*`. */
  slot: string;
  /** Shared by `0008_a.up.sql` and `0008_a.down.sql`, which count as one. */
  stem: string;
}

function numbered(paths: string[]): Numbered[] {
  return paths.flatMap((path) => {
    const [, folder = '', number, name] = NUMBERED.exec(path) ?? [];
    return number ? { folder, slot: `${folder}${number}*`, stem: `${folder}${number}${name}` } : [];
  });
}

const stemsBySlot = (files: Numbered[]): Map<string, Set<string>> =>
  new Map([...groupBy(files, ({ slot }) => slot)].map(([slot, same]) => [slot, new Set(same.map(({ stem }) => stem))]));

const known = new WeakMap<Changes, Numbered[]>();

/** One side is compared with many, and may have thousands of files. */
function addedIn(changes: Changes): Numbered[] {
  const added =
    known.get(changes) ?? numbered([...changes].flatMap(([path, { status }]) => (status === 'A' ? path : [])));
  known.set(changes, added);
  return added;
}

/** The numbered files of a folder in a commit. */
async function numberedIn(top: string, commit: string, folder: string): Promise<Numbered[]> {
  const names = fields(await git(top, ['ls-tree', '-z', '--name-only', `${commit}:${decode(folder)}`]));
  return numbered(names.map((name) => folder + name));
}

/**
 * The numbers that both sides have given to a new file since `base`, in folders that use each number once.
 * A file that the commit `landed` has is no side's own.
 */
export async function numbersTakenTwice(
  top: string,
  base: string,
  sides: [Changes, Changes],
  landed = base,
): Promise<string[]> {
  const [ours, theirs] = [addedIn(sides[0]), addedIn(sides[1])];
  const their = stemsBySlot(theirs);
  const suspects = ours.filter(({ slot, stem }) => their.get(slot)?.has(stem) === false);
  const slots = new Set<string>();
  for (const [folder, files] of groupBy(suspects, (file) => file.folder)) {
    const before = await numberedIn(top, base, folder);
    const isOnceEach = [ours, theirs].every((added) =>
      [...stemsBySlot([...before, ...added.filter((file) => file.folder === folder)]).values()].every(
        (stems) => stems.size === 1,
      ),
    );
    if (!isOnceEach) continue;
    const taken = stemsBySlot(landed === base ? before : await numberedIn(top, landed, folder));
    // In a new folder, only a padded number shows that its files are counted.
    for (const { slot } of files)
      if (!taken.has(slot) && (before.length > 0 || /^[V0]/.test(slot.slice(folder.length)))) slots.add(slot);
  }
  return [...slots];
}
