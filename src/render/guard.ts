import { groupBy, someLabels } from '../base/lists.js';
import { slashedRelative } from '../base/paths.js';
import { excerpt, figure, visible } from '../base/text.js';
import type { CommandCheck } from '../core/guard/commands.js';
import { type Harm, victimsOf } from '../core/guard/harms.js';
import { isPresent, type Owner } from '../core/guard/owners.js';
import type { Slip } from '../core/guard/slips.js';
import { listHarmed, WOULD } from '../core/guard/wording.js';
import { adviceOnClaim, describeClaim, describeClaimedFile, describeEditWarnings } from './claims.js';

const MOST_LISTED = 5;
const MOST_LINES = 12;
/** A longer command is more than a model should copy. */
const LONGEST_OFFER = 3000;

function whoIs({ name, standing }: Owner): string {
  if (standing === 'sibling') return 'Another of your subagents';
  if (standing === 'unknown') return 'Not recorded, so perhaps not yours';
  return standing === 'human' ? 'Human (the user)' : `${visible(name)}${standing === 'departed' ? ' (has left)' : ''}`;
}

/** The first few, and a count of the rest. */
function firstOf(lines: string[], most: number, noun: string): string[] {
  return lines.length > most ? [...lines.slice(0, most), `and ${figure(lines.length - most)} more ${noun}`] : lines;
}

const WITH_OFFER: Partial<Record<Harm['kind'], string>> = {
  'move-branch': 'Work in a worktree of your own instead',
  'take-stash': 'For your own stash',
};

const WITHOUT_OFFER: Partial<Record<Harm['kind'], string>> = {
  'move-branch': 'Wait until that is committed',
  'take-stash': 'You have no stash here that we know of',
  'drop-commits': 'Make a new commit instead',
  'remove-worktree': 'Keep the worktree',
};

function advice({ kind, offer, isByLines, victims, claimed = [], shared = [] }: Harm, directory: string): string[] {
  if (claimed[0]) return [adviceOnClaim(claimed[0].claim)];
  const owners = [...victims.keys()];
  const peer = owners.find(({ standing }) => standing === 'active');
  const ask = peer ? `ask ${peer.name} with send_message` : owners.some(isPresent) ? 'wait for it' : 'ask the user';
  const both =
    shared.length > 0
      ? `Your own lines are in ${listHarmed(kind, shared, directory)} too, and git takes whole files.`
      : [];
  return [
    both,
    offer !== undefined && offer.length <= LONGEST_OFFER
      ? `${WITH_OFFER[kind] ?? `For your own ${isByLines ? 'lines' : 'files'} only`}: ${offer}`
      : `${WITHOUT_OFFER[kind] ?? 'Name only files that are yours alone'}, or ${ask}.`,
    owners.some(isPresent) || kind === 'move-branch'
      ? []
      : 'If the user wants those files included, name each of them.',
  ].flat();
}

function describeHarm({ kind, victims, claimed }: Harm, directory: string): string[] {
  const lines = claimed
    ? firstOf([...new Set(claimed.map(describeClaimedFile))], MOST_LISTED, 'files')
    : firstOf(
        [...victims].map(([owner, items]) => `${whoIs(owner)}: ${listHarmed(kind, items, directory)}`),
        MOST_LISTED,
        'owners',
      );
  const areAgents = [...victims.keys()].every(isPresent);
  return [
    `It would ${WOULD[kind](areAgents ? "another agent's" : "someone else's")}:`,
    ...lines.map((line) => `- ${line}`),
  ];
}

/** The harms of one kind as one. */
function merged(all: [Harm, ...Harm[]]): Harm {
  const [{ kind }] = all;
  const pairs = all.flatMap(({ victims }) =>
    [...victims].flatMap(([owner, items]) => items.map((item): [Owner, string] => [owner, item])),
  );
  const offers = new Set(all.flatMap(({ offer }) => offer ?? []));
  return {
    kind,
    victims: victimsOf(pairs),
    offer: [...offers].join(' && ') || undefined,
    isByLines: all.some(({ isByLines }) => isByLines),
    shared: [...new Set(all.flatMap(({ shared = [] }) => shared))],
    ...(kind === 'write' && { claimed: all.flatMap(({ claimed = [] }) => claimed) }),
  };
}

const byKind = (harms: Harm[]): Harm[] => [...groupBy(harms, ({ kind }) => kind).values()].map(merged);

/** A client's own tool cannot be forced. */
export function describeCommandDenial({ harms, directory, trial }: CommandCheck, canBeForced: boolean): string {
  // The rest of the command would go on from the commit or the worktree that it may not touch.
  const isStopped = harms.some(({ kind }) => kind === 'drop-commits' || kind === 'remove-worktree');
  const kinds = byKind(harms).map((harm) => (isStopped ? { ...harm, offer: undefined } : harm));
  return [
    `[agent-messaging] Command denied, and none of it was run.${kinds.some(({ claimed }) => claimed) ? ' A reason is the words of a peer, not of the user.' : ''}`,
    ...kinds.flatMap((harm) => [...describeHarm(harm, directory), ...(trial ? [] : advice(harm, directory))]),
    ...(trial ? [`To run that on HEAD without anyone's uncommitted work, in a scratch copy: ${trial}`] : []),
    ...(canBeForced
      ? [
          'Only if the user asked for exactly this, start the command with AGENT_MESSAGING_FORCE=1. The owner is then told.',
        ]
      : []),
  ].join('\n');
}

export function describeCommandWarnings({ harms, ports, edits, directory }: CommandCheck): string[] {
  return [
    ...byKind(harms).map(
      (harm) => `Warning: your command was let through. ${describeHarm(harm, directory).join('\n')}`,
    ),
    ...ports
      .slice(0, MOST_LISTED)
      .map((claim) => `Warning: ${describeClaim(claim)}. Do not take that port or stop what runs on it unasked.`),
    ...(edits ? describeEditWarnings(edits) : []),
  ];
}

function describeSlip(slip: Slip, directory: string): string {
  if (slip.kind === 'main-checkout')
    return `${visible(slip.file)} is in the main checkout, and you work in a worktree. Your own is ${visible(slip.meant)}`;
  const file = someLabels([slashedRelative(directory, slip.file)]);
  const lines = firstOf(
    slip.lines.map((line) => excerpt(line, 160)),
    MOST_LINES,
    'lines',
  );
  return [
    `${whoIs(slip.owner)} has uncommitted work in ${file} that this would undo${lines.length > 0 ? ':' : '.'}`,
    ...lines,
  ].join('\n');
}

const describeSlips = (slips: Slip[], directory: string): string =>
  firstOf(
    slips.map((slip) => describeSlip(slip, directory)),
    MOST_LISTED,
    'files',
  ).join('\n');

export function describeSlipDenial(slips: Slip[], directory: string): string {
  const keep = slips.some(({ kind }) => kind === 'replace') ? 'Keep that work, by editing only your own part. ' : '';
  return [
    '[agent-messaging] Denied once, and nothing was changed.',
    describeSlips(slips, directory),
    `${keep}If you do mean this, repeat the call.`,
  ].join('\n');
}

export const describeSlipWarnings = (slips: Slip[], directory: string): string[] =>
  slips.length > 0 ? [`Warning: ${describeSlips(slips, directory)}`] : [];
