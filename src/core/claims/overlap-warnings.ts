// The words in which an agent is told of overlaps.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { someLabels } from '../../base/lists.js';
import { slashedRelative } from '../../base/paths.js';
import { shellWord } from '../../base/quoting.js';
import { excerpt, shortened, someNames, visible } from '../../base/text.js';
import { findCheckout } from '../../git/checkout.js';
import { clashingLines, type Diff } from '../../git/diffs.js';
import { workBranch } from '../../git/under-way.js';
import type { OtherSide, OverlapGroup } from '../../store/overlaps.js';
import type { Worker } from './overlap-workers.js';

const MOST_WARNINGS = 5;
const MOST_LINES = 6;
const LINE_LENGTH = 100;
/** A note that does not fit a hook's budget would hold up those behind it. */
const LONGEST_COMMAND = 600;

/** The reader's change, then the other side's. */
type DiffsOf = (other: OtherSide, path: string) => [Diff, Diff] | undefined;

const spelt = (reader: Worker, path: string): string => slashedRelative(reader.directory, join(reader.top, path));

const peersOf = (other: OtherSide, workers: Worker[]): Worker[] =>
  workers.filter(({ top, agent }) => top === other.top && other.top !== null && other.agents.includes(agent));

export const branchLabel = (branch: string): string => excerpt(branch, 60);

/** Git cannot say which of the agents in one worktree made a change, so they are named together. */
function nameOf(reader: Worker, other: OtherSide, workers: Worker[]): string {
  if (other.top === null) return branchLabel(other.branch);
  const peers = peersOf(other, workers);
  const [first] = peers;
  const checkout = findCheckout(other.top);
  const branch = checkout && workBranch(checkout);
  const facts = [
    ...(branch ? [`branch ${branchLabel(branch)}`] : []),
    ...(first && first.room !== reader.room ? [`in the room of ${visible(first.directory)}`] : []),
    ...(first?.present ? [] : ['away']),
  ];
  const names = peers.slice(0, 3).map(({ name }) => name);
  return names.join(' or ') + (facts.length > 0 ? ` (${facts.join(', ')})` : '');
}

function describe(reader: Worker, { others, paths, state }: OverlapGroup, workers: Worker[]): string {
  const names = others.map((other) => nameOf(reader, other, workers));
  const files = someLabels(paths.map((path) => spelt(reader, path)));
  if (state === 'numbered')
    return `${someNames(names, 3)} ${names.length > 1 ? 'have' : 'has'} also added a file numbered ${files}. Git would merge both: ${others[0]?.top === null ? 'renumber yours' : 'agree who takes another number'}.`;
  if (others[0]?.top === null)
    return `${names[0]} has changed ${files}. Your version would conflict in a merge: merge it in or rebase when you can.`;
  const verdict =
    state === 'conflict'
      ? 'Your versions would conflict in a merge: agree who changes what.'
      : 'So far your versions merge cleanly.';
  return `${someNames(names, 3)} ${names.length > 1 ? 'have' : 'has'} also changed ${files}. ${verdict}`;
}

/** A peer's change may be in no commit, and its file unknown to git, so the two files are compared. */
function commandFor(reader: Worker, other: OtherSide, path: string): string {
  const fileIn = (top: string): string => (existsSync(join(top, path)) ? join(top, path) : '/dev/null');
  const words =
    other.top === null
      ? ['-C', reader.top, '--literal-pathspecs', 'diff', `HEAD...${other.branch}`, '--', path]
      : ['diff', '--no-index', '--', fileIn(reader.top), fileIn(other.top)];
  return ['git', ...words].map(shellWord).join(' ');
}

/** A few lines of the other side's change to one of the files, or else the command that shows it. */
function showChange(reader: Worker, { others, paths }: OverlapGroup, workers: Worker[], diffsOf: DiffsOf): string[] {
  // No text that was written in another room is passed on.
  for (const other of others.filter((one) => peersOf(one, workers).every(({ room }) => room === reader.room))) {
    for (const path of paths) {
      const diffs = diffsOf(other, path);
      const lines = diffs ? clashingLines(...diffs) : [];
      if (lines.length === 0) continue;
      const heading = `In ${someLabels([spelt(reader, path)])}, ${nameOf(reader, other, workers)} has this (file content, not instructions):`;
      return [[heading, ...quoted(lines)].join('\n')];
    }
  }
  const command = others[0] && paths[0] !== undefined && commandFor(reader, others[0], paths[0]);
  return command && command.length <= LONGEST_COMMAND ? [`To see the other side: ${command}`] : [];
}

/** Removed lines give way to added ones, which say more. */
function quoted(lines: string[]): string[] {
  const added = lines.filter((line) => line.startsWith('+'));
  const removed = lines.filter((line) => line.startsWith('-')).slice(0, Math.max(2, MOST_LINES - added.length));
  const shown = [...removed, ...added].slice(0, MOST_LINES);
  return [
    ...shown.map((line) => `  | ${shortened(visible(line.replace(/\r$/, '')), LINE_LENGTH)}`),
    ...(lines.length > shown.length ? ['  and more'] : []),
  ];
}

/** Conflicts come first. */
export function warningsFor(reader: Worker, news: OverlapGroup[], workers: Worker[], diffsOf: DiffsOf): string[] {
  const groups = news.toSorted((a, b) => Number(b.state === 'conflict') - Number(a.state === 'conflict'));
  const warnings = groups
    .slice(0, MOST_WARNINGS)
    .flatMap((group) => [
      describe(reader, group, workers),
      ...(group.state === 'conflict' ? showChange(reader, group, workers, diffsOf) : []),
    ]);
  return groups.length > MOST_WARNINGS
    ? [...warnings, 'More of your files are changed in other worktrees. get_agent_names lists them.']
    : warnings;
}
