// What a move of HEAD means to the agents in a checkout. A file that is clean before and after is in no look, so git is asked.
import { join } from 'node:path';
import { statOf } from '../base/files.js';
import { branchIn, findCheckout } from '../git/checkout.js';
import { headCommit } from '../git/head.js';
import { reflogSince } from '../git/reflog.js';
import { differences } from '../git/trees.js';
import type { Journal } from './journal.js';
import { addNews, BRANCH, type Doer, isReformatted, noteChange, readersOf, setSeenAs, shapeOf } from './seen.js';
import type { SeenRow, Tables } from './tables.js';
import { linesOf, MOST_BYTES, stampOf, type Version, versionsOf } from './versions.js';

export interface Head {
  commit: string;
  /** Empty on no branch. */
  branch: string;
}

export function headAt(top: string, commit: string, gitDir = findCheckout(top)?.gitDir): Head {
  const name = (gitDir && branchIn(gitDir)) ?? '';
  return { commit, branch: name === commit.slice(0, 7) ? '' : name };
}

/** HEAD as the last whole look found it. Undefined if it is still `now`. */
export function headBefore(tables: Tables, now: Head): Head | undefined {
  const [commit = now.commit, branch = now.branch] = [tables.fact('commit'), tables.fact('branch')];
  return commit === now.commit && branch === now.branch ? undefined : { commit, branch };
}

/** Whether HEAD has another commit or branch than at the last whole look. This starts no git. */
export function hasHeadChanged({ top, tables }: Journal): boolean {
  const checkout = findCheckout(top);
  const commit = checkout && headCommit(checkout);
  return commit !== undefined && headBefore(tables, headAt(top, commit, checkout?.gitDir)) !== undefined;
}

export interface HeadChange {
  from: Head;
  to: Head;
  /** All that lies between the two are commits that were made here. */
  isByCommits: boolean;
  /** Those that someone has seen, and that differ between the two. */
  files: { path: string; before: Version | undefined; after: Version | undefined }[];
}

async function isByCommits(top: string, since: number, from: string, to: string): Promise<boolean> {
  const entries = await reflogSince(top, since, from);
  let commit = to;
  for (const { id, parent, isMade } of entries) if (isMade && id === commit && commit !== from) commit = parent;
  return commit === from;
}

/** Starts no git unless someone other than the mover is there to hear of it. */
export async function readHeadChange(
  tables: Tables,
  top: string,
  from: Head,
  to: Head,
  mover: string,
): Promise<HeadChange | undefined> {
  const rows = tables.all<SeenRow>('SELECT DISTINCT path FROM seen WHERE reader <> $1', mover);
  if (rows.length === 0 || to.commit === '') return undefined;
  if (from.commit === to.commit) return { from, to, isByCommits: false, files: [] };
  const seen = rows.map(({ path }) => path).filter((path) => path !== BRANCH);
  const [byCommits, changed] = await Promise.all([
    isByCommits(top, tables.lookedAt, from.commit, to.commit),
    // The earlier commit may be gone.
    seen.length > 0 ? differences(top, from.commit, to.commit).catch(() => undefined) : undefined,
  ]);
  const paths = seen.filter((path) => changed?.after.has(path));
  const [before, after] = await Promise.all(
    (changed ? [changed.before, changed.after] : []).map((entries) =>
      versionsOf(top, new Map(paths.map((path) => [path, entries.get(path) ?? ''])), MOST_BYTES),
    ),
  );
  const files = paths.map((path) => ({ path, before: before?.get(path), after: after?.get(path) }));
  return { from, to, isByCommits: byCommits, files };
}

const spelt = ({ commit, branch }: Head): string => `${commit} ${branch}`;

export function headOf(text: string): Head {
  const [commit = '', branch = ''] = text.split(' ');
  return { commit, branch };
}

/** Call it before the look records its files. `isDirty` says whether a file is uncommitted now. */
export function noteHeadChange(
  tables: Tables,
  top: string,
  { from, to, isByCommits, files }: HeadChange,
  mover: Doer,
  { isDirty, keepsContent }: { isDirty(path: string): boolean; keepsContent: boolean },
): void {
  const by = { ...mover, at: Date.now() };
  if (from.branch !== to.branch || !isByCommits) {
    tables.run("DELETE FROM news WHERE reader = $1 AND kind = 'moved'", mover.author);
    addNews(tables, readersOf(tables, BRANCH), { ...by, kind: 'moved', before: spelt(from), after: spelt(to) });
  }
  for (const { path, ...versions } of files) {
    const [readers, before, after] = [
      readersOf(tables, path),
      linesOf(versions.before, true),
      linesOf(versions.after, true),
    ];
    // The weave of a file that was uncommitted has all of its changes.
    if (!tables.get('SELECT 1 FROM files WHERE path = $1', path)) {
      const now = { stamp: stampOf(statOf(join(top, path))), shape: keepsContent ? '' : shapeOf(versions.after) };
      noteChange(tables, readers, { ...by, ...now, before, after, isExact: false }, keepsContent);
      if (!isDirty(path)) setSeenAs(tables, { path, ...now });
    }
    if (isByCommits && !isReformatted(before, after))
      addNews(tables, readers, { ...by, kind: 'committed', after: to.commit });
  }
}
