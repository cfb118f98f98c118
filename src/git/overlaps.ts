// Names are compared first. Only the files that both sides may have changed are then read, and merged in a scratch repository.
import { defaultBranchOf } from './default-branch.js';
import { type Diff, diffOf } from './diffs.js';
import { Merger } from './merger.js';
import { countNewFiles, readNewFiles } from './new-files.js';
import { decode } from './run.js';
import { createScratch, snapshot } from './scratch.js';
import { removeAbandonedFolders, withScratchFolder } from './scratch-folder.js';
import { type Fork, MAX_OVERLAPS_PER_PAIR, type Pair, type Side, suspectForks, suspectPairs } from './suspects.js';
import { afterLanding, hasMovedOn, type Unlanded, unlandedOf } from './unlanded.js';
import { readWorktree } from './worktree.js';

export interface FileOverlap {
  /** The tops of the two worktrees, as they were given. The second is null for the default branch. */
  tops: [string, string | null];
  /** The default branch's name, if it is the second side. */
  branch?: string;
  /** Relative to the tops, with forward slashes. */
  path: string;
  /** Whether merging the two versions would really conflict. */
  conflict: boolean;
  /** Both have added a file with this number, and `path` is a pattern such as `migrations/0008_*`. */
  sameNumber?: true;
  /** Each side's change, if it was asked for. */
  diffs?: [Diff, Diff];
}

/** Is asked about each conflict in turn. */
export type WantsDiffs = (conflict: FileOverlap) => boolean;

/** The commits before and after one side's change. */
type Span = [string, string];

interface Finding {
  /** In bytes. */
  path: string;
  conflict: boolean;
  spans(): Promise<[Span, Span]>;
}

const ownSpan = ({ merge }: Unlanded): Span => [merge.base, merge.ours];

async function mergedFindings(
  merger: Merger,
  { ours, theirs, base, needsMerge }: Pair,
  unlanded: Map<Side, Unlanded>,
): Promise<Finding[]> {
  if (!needsMerge || !ours.snapshot || !theirs.snapshot) return [];
  const merge = { base, ours: ours.snapshot, theirs: theirs.snapshot };
  const sinceParting: [Span, Span] = [
    [base, merge.ours],
    [base, merge.theirs],
  ];
  const [our, their] = [unlanded.get(ours), unlanded.get(theirs)];
  const findings: Finding[] = [];
  for (const [path, conflict] of await merger.overlaps(ours.top, merge)) {
    if (our && their && ((await hasMovedOn(merger, our, path)) || (await hasMovedOn(merger, their, path)))) {
      const left = await afterLanding(merger, [our, their], path, conflict);
      if (left) findings.push({ path, ...left, spans: async () => [ownSpan(our), ownSpan(their)] });
    } else findings.push({ path, conflict, spans: async () => sinceParting });
  }
  return findings;
}

/** Conflicts come first, and among those the merged files, so that build output does not crowd them out. */
function withNewFiles(scratch: string, { ours, theirs, base, newConflicts }: Pair, merged: Finding[]): Finding[] {
  const known = new Set(merged.map(({ path }) => path));
  const spanOf = async (side: Side, path: string): Promise<Span> => [
    base,
    (await snapshot(scratch, side, { shared: new Set([path]), maybeRenamed: new Set() })) ?? base,
  ];
  const created = newConflicts
    .filter((path) => !known.has(path))
    .map(
      (path): Finding => ({
        path,
        conflict: true,
        spans: async () => [await spanOf(ours, path), await spanOf(theirs, path)],
      }),
    );
  return [...merged, ...created].sort((a, b) => Number(b.conflict) - Number(a.conflict));
}

/** Only conflicts count here: a branch that is merely behind is nothing to speak of. */
function defaultBranchFindings(side: Unlanded): Finding[] {
  const { base, theirs } = side.merge;
  return side.conflicts.map((path) => ({ path, conflict: true, spans: async () => [ownSpan(side), [base, theirs]] }));
}

async function overlapsAmong(
  scratch: string,
  sides: [Side, ...Side[]],
  wantsDiffs: WantsDiffs,
): Promise<FileOverlap[]> {
  await createScratch(scratch, sides[0]);
  const counts = countNewFiles(sides);
  for (const side of sides) side.newFiles = await readNewFiles(scratch, side, counts);
  const branch = await defaultBranchOf(sides[0]);
  const pairs = await suspectPairs(sides, branch?.tip);
  const forks = branch ? await suspectForks(sides, branch.tip) : new Map<Side, Fork>();
  const paired = new Set(pairs.flatMap(({ ours, theirs, needsMerge }) => (needsMerge ? [ours, theirs] : [])));
  const merger = new Merger(scratch);
  const unlanded = new Map<Side, Unlanded>();
  for (const side of sides.filter((one) => paired.has(one) || forks.get(one)?.needsMerge)) {
    // Git gives up on a file that changes while it is read, so it gets a second try.
    side.snapshot = (await snapshot(scratch, side, side.wanted)) ?? (await snapshot(scratch, side, side.wanted));
    const base = forks.get(side)?.base;
    if (branch && base && side.snapshot)
      unlanded.set(side, await unlandedOf(merger, side, { base, ours: side.snapshot, theirs: branch.tip }));
  }

  const overlaps: FileOverlap[] = [];
  async function list(between: Pick<FileOverlap, 'tops' | 'branch'>, findings: Finding[]): Promise<void> {
    for (const { path, conflict, spans } of findings.slice(0, MAX_OVERLAPS_PER_PAIR)) {
      const overlap: FileOverlap = { ...between, path: decode(path), conflict };
      overlaps.push(overlap);
      if (!conflict || !wantsDiffs(overlap)) continue;
      const diff = (span: Span): Promise<Diff> => diffOf(scratch, between.tops[0], ...span, path);
      const [ours, theirs] = await spans();
      overlap.diffs = [await diff(ours), await diff(theirs)];
    }
  }
  function listNumbers(between: Pick<FileOverlap, 'tops' | 'branch'>, numbers: string[]): void {
    for (const path of numbers.slice(0, MAX_OVERLAPS_PER_PAIR))
      overlaps.push({ ...between, path: decode(path), conflict: false, sameNumber: true });
  }
  for (const pair of pairs) {
    const tops: FileOverlap['tops'] = [pair.ours.top, pair.theirs.top];
    await list({ tops }, withNewFiles(scratch, pair, await mergedFindings(merger, pair, unlanded)));
    listNumbers({ tops }, pair.numbers);
  }
  // Whoever is in the middle of a rebase or a merge is dealing with the default branch already.
  for (const side of sides.filter(({ isUnderWay }) => !isUnderWay)) {
    if (!branch) break;
    const between: Pick<FileOverlap, 'tops' | 'branch'> = { tops: [side.top, null], branch: branch.name };
    const own = unlanded.get(side);
    if (own) await list(between, defaultBranchFindings(own));
    listNumbers(between, forks.get(side)?.numbers ?? []);
  }
  return overlaps;
}

/**
 * The files in which two of these worktrees of one repository both have changes that have not landed on its default
 * branch, and those in which one conflicts with that branch.
 * Rejects only when the scan failed in a way that may pass, such as a timeout.
 */
export async function findOverlaps(tops: string[], wantsDiffs: WantsDiffs = () => false): Promise<FileOverlap[]> {
  await removeAbandonedFolders();
  const repositories = new Map<string, Side[]>();
  for (const top of new Set(tops)) {
    const worktree = await readWorktree(top);
    if (!worktree) continue;
    const side: Side = { ...worktree, newFiles: new Map(), wanted: { shared: new Set(), maybeRenamed: new Set() } };
    repositories.set(side.repository, [...(repositories.get(side.repository) ?? []), side]);
  }
  const overlaps: FileOverlap[][] = [];
  for (const [first, ...others] of repositories.values()) {
    if (first)
      overlaps.push(await withScratchFolder((scratch) => overlapsAmong(scratch, [first, ...others], wantsDiffs)));
  }
  return overlaps.flat();
}
