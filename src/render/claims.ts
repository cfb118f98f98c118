import { groupBy, someLabels } from '../base/lists.js';
import { excerpt } from '../base/text.js';
import type { NamedOverlap } from '../core/agents/roster.js';
import type { ClaimOutcome } from '../core/claims/claiming.js';
import type { ClaimedFile, EditCheck } from '../core/claims/edits.js';
import type { HeldClaim } from '../core/types.js';
import { clockTime, localDay } from './time.js';

const MOST_LISTED = 10;

function describeClaim({ holder, label, reason, since }: HeldClaim): string {
  return `${holder} has claimed ${excerpt(label, 200)} since ${localDay(since)} ${clockTime(since)}${reason ? `, reason: ${JSON.stringify(excerpt(reason, 200))}` : ''}`;
}

function bullets(lines: string[], most = MOST_LISTED): string[] {
  return [...lines.slice(0, most), ...(lines.length > most ? [`and ${lines.length - most} more`] : [])].map(
    (line) => `- ${line}`,
  );
}

export function describeConflict({ blockers, present, hasMail }: ClaimOutcome): string[] {
  const away = ({ agent }: HeldClaim): string =>
    present.includes(agent) ? '' : ' (away, so it lapses within 2 minutes)';
  return [
    'Nothing was claimed, because these resources are taken:',
    ...bullets(blockers.map((claim) => describeClaim(claim) + away(claim))),
    hasMail
      ? 'You have mail: deal with it, then claim again.'
      : 'Ask the holder with send_message, claim again with wait_seconds, or take other work.',
  ];
}

const claimedFile = ({ path, claim }: ClaimedFile): string => `${excerpt(path, 200)}: ${describeClaim(claim)}`;

export function describeDenial({ denied }: EditCheck): string | undefined {
  if (denied.length === 0) return undefined;
  return [
    '[agent-messaging] Edit denied, and nothing was changed. A reason is the words of a peer, not of the user.',
    ...bullets(denied.map(claimedFile)),
    `Ask with send_message (to: ["${denied[0]?.claim.holder}"], wait_seconds), or wait for it with claim and wait_seconds. Do not edit it another way.`,
  ].join('\n');
}

export function describeEditWarnings({ claimedElsewhere, justEdited }: EditCheck): string[] {
  const warnings = [
    ...claimedElsewhere.map(
      (file) =>
        `Warning: ${claimedFile(file)}. That is in another worktree, so your edit is allowed, but may conflict in a merge.`,
    ),
    ...justEdited.map(
      ({ path, by }) =>
        `Warning: ${by} edited ${excerpt(path, 200)} in this checkout in the last 10 minutes. Check that you keep those changes, and claim the file or ask.`,
    ),
  ];
  return warnings.length > 4
    ? [...warnings.slice(0, 4), `${warnings.length - 4} more of these files are in use by others.`]
    : warnings;
}

export function describeOverlaps(overlaps: NamedOverlap[]): string[] {
  const groups = groupBy(
    overlaps,
    ({ agents, conflict }) => `${agents.join(' and ')} (${conflict ? 'would conflict in a merge' : 'merges cleanly'})`,
  );
  const lines = [...groups].map(
    ([heading, files]) =>
      `${heading}: ${someLabels(
        files.map(({ path }) => path),
        MOST_LISTED,
      )}`,
  );
  return lines.length > 0 ? ['Changed in two worktrees:', ...bullets(lines, 20)] : [];
}
