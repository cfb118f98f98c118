// What to say of a name that is not in the room.

import { closest, distance } from 'fastest-levenshtein';
import { Refusal } from '../../base/errors.js';
import { fold, quote, quoted, someNames } from '../../base/text.js';
import type { NamedMember } from '../../store/members.js';
import { openingWord, packageScope } from './mentions.js';
import { EVERYONE, findByName, HUMAN, isGivenName, sameName } from './names.js';
import type { Recipient } from './posting.js';

type Known = Pick<Recipient, 'name' | 'active'>;
/** The agents in the repository's other rooms. */
type Neighbour = Pick<NamedMember, 'name' | 'directory'>;

const IF_NO_NAME = 'If it is no name, put it in backticks. To tell everyone, write @all in its place.';

export class MistypedName extends Refusal {
  /** The same, for a message that is still being written. */
  readonly warning: string;

  constructor(problem: string, hint: string) {
    super('not-found', problem, `${hint} Nothing was sent. ${IF_NO_NAME}`);
    this.warning = `${problem} ${hint} ${IF_NO_NAME}`;
  }
}

function howToReach({ name, directory }: Neighbour): string {
  return `${name} is in another room of this repository, that of ${quoted(directory)}.`;
}

function whoIsHere(agents: Known[]): string {
  const list = (active: boolean): string =>
    someNames(agents.filter((agent) => agent.active === active).map((agent) => agent.name));
  return `Here: ${list(true) || 'nobody'}.${list(false) ? ` Away: ${list(false)}.` : ''}`;
}

export function unknownAgent(argument: string, name: string, agents: Known[], neighbours: Neighbour[] = []): Refusal {
  const wanted = fold(name.slice(0, 40));
  const nearest = closest(wanted, [HUMAN, ...agents.map((agent) => agent.name)].map(fold));
  const guess = distance(wanted, nearest) <= 2 ? findByName([{ name: HUMAN }, ...agents], nearest)?.name : undefined;
  const neighbour = findByName(neighbours, name);
  return new Refusal(
    'not-found',
    `${argument}: No agent named ${quote(name)} in this room.`,
    `${neighbour ? `${howToReach(neighbour)} ` : guess ? `Did you mean ${guess}? ` : ''}${whoIsHere(agents)}`,
    { argument },
  );
}

/** The name that a mention was probably meant to be: misspelt, cut short, or run into the next word. */
function nearName(word: string, names: string[]): string | undefined {
  const typed = fold(word);
  const letters = (text: string): string => [...text].sort().join('');
  const near = names.filter((name) => {
    const known = fold(name);
    const typos = letters(typed) === letters(known) ? 1 : distance(typed, known);
    return (
      typos <= (known.length > 8 ? 3 : known.length > 5 ? 2 : 1) ||
      (typed.length >= 3 && known.startsWith(typed)) ||
      typed.split(/[-_./]/)[0] === known
    );
  });
  return near.sort((a, b) => distance(typed, fold(a)) - distance(typed, fold(b)))[0];
}

const allNames = (known: { name: string }[]): string[] => [...known.map(({ name }) => name), EVERYONE, HUMAN];

function missOf(word: string, agents: Known[], neighbours: Neighbour[]): { problem: string; hint: string } {
  const here = whoIsHere(agents);
  if (word === '') return { problem: 'No name follows the @.', hint: here };
  if (sameName(word, HUMAN)) return { problem: `${HUMAN} is you.`, hint: here };
  const name = nearName(word, allNames([...agents, ...neighbours]));
  const neighbour = neighbours.find((one) => one.name === name && !agents.some((agent) => agent.name === name));
  const guess = neighbour ? `${howToReach(neighbour)} ` : name ? `Did you mean @${name}? ` : '';
  // As in `@ Hans`: the name is right, and the way that it is written is not.
  const problem = findByName([{ name: EVERYONE }, ...agents], word)
    ? `${quote(word)} is not written as a mention.`
    : `No agent named ${quote(word)} in this room.`;
  return { problem, hint: guess + here };
}

/** The word after the @ that a message opens with, unless it is a package. `@hans/karl` is none where there is a Hans. */
export function addressee(content: string, agents: Known[]): string | undefined {
  const word = openingWord(content);
  const scope = word && packageScope(word);
  return scope && !findByName(agents, scope) ? undefined : word;
}

/** Those of the unknown words that were probably meant as names. */
export function nearMisses(words: string[], agents: Known[], neighbours: Neighbour[]): string[] {
  const names = allNames([...agents, ...neighbours]);
  return words.filter((word) => nearName(word, names) !== undefined || isGivenName(word));
}

export function mistypedName(word: string, agents: Known[], neighbours: Neighbour[]): MistypedName {
  const { problem, hint } = missOf(word, agents, neighbours);
  return new MistypedName(problem, hint);
}

export function remarkOnMiss(word: string, agents: Known[], neighbours: Neighbour[]): string {
  const { problem, hint } = missOf(word, agents, neighbours);
  return `${problem} ${hint} That mention notified nobody.`;
}
