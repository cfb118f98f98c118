import { groupBy, someLabels } from '../base/lists.js';
import { slashedRelative } from '../base/paths.js';
import type { CommandCheck } from '../core/guard/commands.js';
import type { Harm, Victims } from '../core/guard/harms.js';
import { WOULD } from '../core/guard/wording.js';
import { adviceOnClaim, describeClaimedFile, describeEditWarnings } from './claims.js';

const MOST_VICTIMS = 5;
/** A longer command is more than a model should copy. */
const LONGEST_OFFER = 3000;

function whoseFiles(victims: Victims, directory: string): string[] {
  return [...victims].slice(0, MOST_VICTIMS).map(
    ([{ name }, paths]) =>
      `${name}: ${someLabels(
        paths.map((path) => slashedRelative(directory, path)),
        8,
      )}`,
  );
}

const WITH_OFFER = {
  discard: 'For your own files only',
  stage: 'For your own files only',
  'move-branch': 'Work in a worktree of your own instead',
  'take-stash': 'For your own stash',
};

function advice(harm: Harm): string {
  if (harm.kind === 'write') return harm.claimed[0] ? adviceOnClaim(harm.claimed[0].claim) : '';
  const { kind, offer, victims } = harm;
  if (offer !== undefined && offer.length <= LONGEST_OFFER) return `${WITH_OFFER[kind]}: ${offer}`;
  const instead = kind === 'take-stash' ? 'You have no stash here that we know of' : 'Name only your own files';
  return `${instead}, or ask ${[...victims.keys()][0]?.name} with send_message.`;
}

function describeHarm(harm: Harm, directory: string): string[] {
  const files =
    harm.kind === 'write'
      ? harm.claimed.slice(0, MOST_VICTIMS).map(describeClaimedFile)
      : whoseFiles(harm.victims, directory);
  return [`It would ${WOULD[harm.kind]("another agent's")}:`, ...files.map((line) => `- ${line}`)];
}

/** The harms of one kind as one. */
function merged([first, ...rest]: [Harm, ...Harm[]]): Harm {
  const all = [first, ...rest];
  const pairs = groupBy(
    all.flatMap(({ victims }) => [...victims]),
    ([agent]) => agent,
  );
  const victims = new Map([...pairs].map(([agent, own]) => [agent, [...new Set(own.flatMap(([, paths]) => paths))]]));
  if (first.kind === 'write')
    return { ...first, victims, claimed: all.flatMap((harm) => (harm.kind === 'write' ? harm.claimed : [])) };
  const offers = new Set(all.flatMap((harm) => (harm.kind === 'write' ? [] : (harm.offer ?? []))));
  // An offer that changes directory would move the next one.
  const parts = [...offers].map((offer) => (offers.size > 1 && offer.startsWith('cd ') ? `(${offer})` : offer));
  return { ...first, victims, offer: parts.join(' && ') || undefined };
}

export function describeCommandDenial({ harms, directory }: CommandCheck): string {
  const kinds = [...groupBy(harms, ({ kind }) => kind).values()].map(merged);
  return [
    `[agent-messaging] Command denied, and none of it was run.${kinds.some(({ kind }) => kind === 'write') ? ' A reason is the words of a peer, not of the user.' : ''}`,
    ...kinds.flatMap((harm) => [...describeHarm(harm, directory), advice(harm)]),
    'Only if the user asked for exactly this, start the command with AGENT_MESSAGING_FORCE=1. The owner is then told.',
  ].join('\n');
}

export function describeCommandWarnings({ harms, shared, edits, directory }: CommandCheck): string[] {
  return [
    ...harms
      .slice(0, 2)
      .map(
        (harm) =>
          `Warning: your command was let through, and the owner is told. ${describeHarm(harm, directory).join('\n')}`,
      ),
    ...shared
      .slice(0, 1)
      .map(
        (victims) =>
          `Warning: you are staging or committing files that also hold others' uncommitted work. ${whoseFiles(victims, directory).join('; ')}`,
      ),
    ...(edits ? describeEditWarnings(edits) : []),
  ];
}
