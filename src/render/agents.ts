import { someLabels } from '../base/lists.js';
import { excerpt, someNames, visible } from '../base/text.js';
import type { Split } from '../core/agents/split.js';
import type { RosterEntry } from '../core/views/roster.js';

export function describeAgent(
  { name, client, branch, status, state, claims, active }: RosterEntry,
  paint = (text: string): string => text,
): string {
  const held = claims.length > 0 ? `\n    claims: ${someLabels(claims, 20)}` : '';
  const facts = [
    visible(client),
    ...(branch ? [`branch ${excerpt(branch, 100)}`] : []),
    ...(active ? (state ? [state] : []) : ['away']),
  ];
  return `- ${paint(name)} (${facts.join(', ')})${status ? `: ${visible(status)}` : ''}${held}`;
}

const MOST_ROOMS = 5;

/** `argument` is how the reader names another room. */
export function describeSplit(split: Split | undefined, argument: string): string[] {
  if (!split) return [];
  const rooms = split.rooms.slice(0, MOST_ROOMS);
  return [
    'Other agents work in this repository, but in another room:',
    ...rooms.map(
      ({ directory, names }) =>
        `- ${someNames(names, 10)}: reach them with ${argument} ${visible(JSON.stringify(directory))}`,
    ),
    ...(split.rooms.length > rooms.length ? [`- and ${split.rooms.length - rooms.length} more room(s)`] : []),
    `To make the repository one room, run \`agent-messaging init\` in ${visible(split.top)}, or for all repositories \`agent-messaging setup --rooms repository\`.`,
  ];
}
