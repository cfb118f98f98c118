import { groupBy, someLabels } from '../base/lists.js';
import { excerpt, quoted, someNames, visible } from '../base/text.js';
import type { Blocker, ClaimOutcome } from '../core/claims/claiming.js';
import type { ClaimedFile, EditCheck } from '../core/claims/edits.js';
import type { CommitMeanwhile } from '../core/claims/meanwhile.js';
import type { ScopedClaim } from '../core/claims/scoped.js';
import type { NamedOverlap } from '../core/views/overlaps.js';
import type { Line } from '../core/views/roster.js';
import { dayAndTime } from './time.js';
import { describeCommit } from './unlanded.js';

const MOST_LISTED = 10;

/** Of another room, only its path is given. */
export function describeClaim({ label, otherRoom, stored: { holder, reason, since } }: ScopedClaim): string {
  const who = otherRoom === undefined ? holder : `${holder} (in the room of ${visible(otherRoom)})`;
  const why = reason && otherRoom === undefined ? `, reason: ${JSON.stringify(excerpt(reason, 200))}` : '';
  return `${who} has claimed ${excerpt(label, 200)} since ${dayAndTime(since)}${why}`;
}

function howToAsk({ otherRoom, stored }: ScopedClaim): string {
  const where = otherRoom === undefined ? '' : `project_path: ${quoted(otherRoom)}, `;
  return `send_message (${where}to: ["${stored.holder}"], wait_seconds)`;
}

function bullets(lines: string[], most = MOST_LISTED): string[] {
  return [...lines.slice(0, most), ...(lines.length > most ? [`and ${lines.length - most} more`] : [])].map(
    (line) => `- ${line}`,
  );
}

export function describeConflict({ blockers, ahead, hasMail, place }: ClaimOutcome): string[] {
  const [first] = blockers;
  const inLine = `${place.isTaken ? 'You are' : 'If you wait, you are'} number ${place.number} in line.`;
  if (!first)
    return [
      `Nothing was claimed${ahead.length > 0 ? `, because it goes first to ${someNames(ahead)}, who waited for it` : ''}. ${inLine} Claim again with wait_seconds.`,
    ];
  const describe = (blocker: Blocker): string =>
    describeClaim(blocker) +
    (blocker.holderIsAway ? ' (away, so it lapses within 2 minutes)' : '') +
    (blocker.line.length > 0 ? `. In line: ${someNames(blocker.line, 10)}` : '');
  return [
    'Nothing was claimed, because these resources are taken:',
    ...bullets(blockers.map(describe)),
    inLine,
    hasMail
      ? 'You have mail: deal with it, then claim again.'
      : `Ask the holder with ${first.otherRoom ? howToAsk(first) : 'send_message'}, claim again with wait_seconds, or take other work.`,
  ];
}

export function describeCommitted(commits: CommitMeanwhile[]): string[] {
  const each = commits.map(({ paths, branch, ...commit }) => {
    const where = branch === undefined ? '' : ` (on branch ${excerpt(branch, 60)}, not in your checkout)`;
    return `${describeCommit(commit)}${where}: ${someLabels(paths)}`;
  });
  return each.length > 0 ? ['Committed to these files while you waited:', ...bullets(each, 5)] : [];
}

export function describePersonClaims(labels: string[]): string[] {
  return labels.length > 0 ? [`Claimed by the person: ${someLabels(labels, 20)}`] : [];
}

export function describeLines(lines: Line[]): string[] {
  const each = lines.map(
    ({ label, holder, names }) => `${excerpt(label, 200)} (held by ${holder}): ${someNames(names, 10)}`,
  );
  return each.length > 0 ? ['In line:', ...bullets(each)] : [];
}

export const describeClaimedFile = ({ path, claim }: ClaimedFile): string =>
  `${excerpt(path, 200)}: ${describeClaim(claim)}`;

export function adviceOnClaim(claim: ScopedClaim): string {
  return `Ask with ${howToAsk(claim)}, or wait for it with claim and wait_seconds. Do not edit it another way.`;
}

export function describeDenial({ denied }: EditCheck): string | undefined {
  const [first] = denied;
  if (!first) return undefined;
  return [
    '[agent-messaging] Edit denied, and nothing was changed. A reason is the words of a peer, not of the user.',
    ...bullets(denied.map(describeClaimedFile)),
    adviceOnClaim(first.claim),
  ].join('\n');
}

export function describeEditWarnings({ claimedElsewhere }: EditCheck): string[] {
  const warnings = claimedElsewhere.map(
    (file) =>
      `Warning: ${describeClaimedFile(file)}. That is in another worktree, so your edit is allowed, but may conflict in a merge.`,
  );
  return warnings.length > 4
    ? [...warnings.slice(0, 4), `${warnings.length - 4} more of these files are in use by others.`]
    : warnings;
}

function listOverlaps(title: string, overlaps: NamedOverlap[]): string[] {
  const groups = groupBy(
    overlaps,
    ({ agents, conflict, sameNumber }) =>
      `${agents.join(' and ')} (${conflict ? 'would conflict in a merge' : sameNumber ? 'new files with one number' : 'merges cleanly'})`,
  );
  const lines = [...groups].map(
    ([heading, files]) =>
      `${heading}: ${someLabels(
        files.map(({ path }) => path),
        MOST_LISTED,
      )}`,
  );
  return lines.length > 0 ? [title, ...bullets(lines, 20)] : [];
}

export function describeOverlaps(overlaps: NamedOverlap[]): string[] {
  const byKind = groupBy(overlaps, ({ defaultBranch }) => defaultBranch !== null);
  return [
    ...listOverlaps('Changed in two worktrees:', byKind.get(false) ?? []),
    ...listOverlaps('Changed on the default branch too:', byKind.get(true) ?? []),
  ];
}
