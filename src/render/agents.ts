import { someLabels } from '../base/lists.js';
import { excerpt, quoted, shortened, someNames, visible } from '../base/text.js';
import type { Split } from '../core/agents/split.js';
import type { RosterEntry } from '../core/views/roster.js';
import { duration } from './time.js';

interface Condition {
  condition: RosterEntry['condition'];
  detail: string | null;
  since: number | null;
}

export function describeCondition({ condition, detail, since }: Condition, now: number): string {
  const span = since === null ? '' : duration(now - since);
  const lasting = span && ` for ${span}`;
  if (condition === 'blocked')
    return `blocked${lasting} at a permission prompt${detail ? ` for ${quoted(detail)}` : ''}`;
  if (condition === 'failed') return `failed${span && ` ${span} ago`}${detail ? ` with ${quoted(detail)}` : ''}`;
  return condition === 'waiting' ? `waiting${lasting} on ${visible(detail ?? '')}` : `silent${lasting}`;
}

function conditionOf({ condition, detail, since }: RosterEntry, now: number): string | undefined {
  return condition
    ? describeCondition({ condition, detail, since: since === null ? null : Date.parse(since) }, now)
    : undefined;
}

interface AgentStyle {
  paint?: (name: string) => string;
  /** For a model, which pays for every character. A briefing is the shortest, since every session gets one. */
  brief?: 'roster' | 'briefing';
}

export function describeAgent(entry: RosterEntry, now: number, { paint = String, brief }: AgentStyle = {}): string {
  const { name, client, branch, status, doing, state, claims, files, lastWords, active } = entry;
  const facts = [
    visible(client),
    branch && `branch ${excerpt(branch, 100)}`,
    active ? (conditionOf(entry, now) ?? state) : 'away',
  ];
  const unclaimed = files.filter((file) => !claims.includes(file));
  const on = status ? (brief === 'briefing' ? excerpt(status, 150) : visible(status)) : doing && quoted(doing);
  return [
    `- ${paint(name)} (${facts.filter(Boolean).join(', ')})${on ? `: ${on}` : ''}`,
    claims.length > 0 && `claims: ${someLabels(claims, 20)}`,
    unclaimed.length > 0 && `files: ${someLabels(unclaimed, brief === 'briefing' ? 4 : 10)}`,
    // While it is busy, its last answer is about an earlier prompt.
    lastWords && state !== 'busy' && `last words: ${quoted(brief ? shortened(lastWords, 60) : lastWords)}`,
  ]
    .filter(Boolean)
    .join('\n    ');
}

const MOST_ROOMS = 5;

/** `argument` is how the reader names another room. */
export function describeSplit(split: Split | undefined, argument: string): string[] {
  if (!split) return [];
  const rooms = split.rooms.slice(0, MOST_ROOMS);
  return [
    'Other agents work in this repository, but in another room:',
    ...rooms.map(
      ({ directory, names }) => `- ${someNames(names, 10)}: reach them with ${argument} ${quoted(directory)}`,
    ),
    ...(split.rooms.length > rooms.length ? [`- and ${split.rooms.length - rooms.length} more room(s)`] : []),
    `To make the repository one room, run \`agent-messaging init\` in ${visible(split.top)}, or for all repositories \`agent-messaging setup --rooms repository\`.`,
  ];
}
