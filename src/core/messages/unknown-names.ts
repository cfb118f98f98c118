// What to say of a name that is not in the room.

import { closest, distance } from 'fastest-levenshtein';
import { Refusal } from '../../base/errors.js';
import { fold, quote, quoted, someNames } from '../../base/text.js';
import type { NamedMember } from '../../store/members.js';
import { EVERYONE, findByName, HUMAN, isGivenName } from './names.js';
import type { Recipient } from './posting.js';

type Known = Pick<Recipient, 'name' | 'active'>;
/** The agents in the repository's other rooms. */
type Neighbour = Pick<NamedMember, 'name' | 'directory'>;

const IF_NO_NAME = 'If it is no name, put it in backticks.';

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

export function unknownAgent(argument: string, name: string, agents: Known[], neighbours: Neighbour[] = []): Refusal {
  const wanted = fold(name.slice(0, 40));
  const nearest = closest(wanted, [HUMAN, ...agents.map((agent) => agent.name)].map(fold));
  const guess = distance(wanted, nearest) <= 2 ? findByName([{ name: HUMAN }, ...agents], nearest)?.name : undefined;
  const list = (active: boolean): string =>
    someNames(agents.filter((agent) => agent.active === active).map((agent) => agent.name));
  const neighbour = findByName(neighbours, name);
  return new Refusal(
    'not-found',
    `${argument}: No agent named ${quote(name)} in this room.`,
    `${neighbour ? `${howToReach(neighbour)} ` : guess ? `Did you mean ${guess}? ` : ''}Here: ${list(true) || 'nobody'}.${list(false) ? ` Away: ${list(false)}.` : ''}`,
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
      typos <= (known.length > 5 ? 2 : 1) ||
      (typed.length >= 3 && known.startsWith(typed)) ||
      typed.split(/[-_]/)[0] === known
    );
  });
  return near.sort((a, b) => distance(typed, fold(a)) - distance(typed, fold(b)))[0];
}

/** An agent's near miss is sent, with a remark. The person's would go to everyone, so it is refused. */
export function remarkOnNearMisses(
  words: string[],
  agents: Known[],
  neighbours: Neighbour[],
  refuse: boolean,
): string[] {
  const names = [...agents, ...neighbours].map(({ name }) => name);
  const misses = words.flatMap((word) => {
    const name = nearName(word, [...names, EVERYONE, HUMAN]);
    if (name === undefined && !isGivenName(word)) return [];
    const neighbour = neighbours.find((one) => one.name === name && !agents.some((agent) => agent.name === name));
    const here = `Here: ${someNames(agents.filter(({ active }) => active).map((agent) => agent.name)) || 'nobody'}.`;
    return {
      problem: `No agent named ${quote(word)} in this room.`,
      hint: neighbour ? howToReach(neighbour) : name ? `Did you mean @${name}?` : here,
    };
  });
  const [first] = misses;
  if (first && refuse) throw new MistypedName(first.problem, first.hint);
  return misses.slice(0, 3).map(({ problem, hint }) => `${problem} ${hint} That mention notified nobody.`);
}
