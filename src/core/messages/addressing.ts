// Whose mail a message is.

import { closest, distance } from 'fastest-levenshtein';
import { BadInput, Refusal } from '../../base/errors.js';
import { fold, quote, someNames } from '../../base/text.js';
import { PERSON } from '../../store/mail.js';
import { membersOf, type NamedMember } from '../../store/members.js';
import type { Message, NewMessage } from '../../store/message.js';
import type { Tx } from '../../store/store.js';
import { LIMITS } from '../limits.js';
import { mentions } from './mentions.js';
import { EVERYONE, findByName, HUMAN, sameName } from './names.js';
import type { Recipient } from './posting.js';
import { requireMessage } from './reading.js';

export interface Address {
  content: string;
  to?: string[] | undefined;
  replyTo?: number | undefined;
}

export interface Addressing {
  /** `to`, with the names as their owners spell them. */
  to: string[] | undefined;
  recipients: Recipient[];
  parent: Message | undefined;
  /** Those who were picked out, and not reached as part of everyone. */
  named: number[];
  /** About mentions that are nearly a name. */
  remarks: string[];
}

export const THE_PERSON: Recipient = { key: PERSON, name: HUMAN, generation: 0, active: true };

export function asRecipient({ agent, name, agentGeneration, present, leftAt }: NamedMember): Recipient {
  return { key: agent, name, generation: agentGeneration, active: present === 1 && leftAt === null };
}

/** Names as a model or a shell may write them: with an @, or several in one string. */
export function cleanNames(argument: string, given: string[]): string[] | undefined {
  const names = given
    .flatMap((text) => text.split(/[,\s]+/))
    .map((name) => name.replace(/^@/, ''))
    .filter(Boolean);
  if (names.length > LIMITS.recipients) {
    throw new BadInput(
      `${argument} has ${names.length} names, and the limit is ${LIMITS.recipients}.`,
      'Use "all" for everyone.',
      { argument },
    );
  }
  return names.length > 0 ? names : undefined;
}

export function unknownAgent(argument: string, name: string, agents: Recipient[]): Refusal {
  const wanted = fold(name.slice(0, 40));
  const nearest = closest(wanted, [HUMAN, ...agents.map((agent) => agent.name)].map(fold));
  const guess = distance(wanted, nearest) <= 2 ? findByName([THE_PERSON, ...agents], nearest)?.name : undefined;
  const list = (active: boolean): string =>
    someNames(agents.filter((agent) => agent.active === active).map((agent) => agent.name));
  return new Refusal(
    'not-found',
    `${argument}: No agent named ${quote(name)} in this room.`,
    `${guess ? `Did you mean ${guess}? ` : ''}Here: ${list(true) || 'nobody'}.${list(false) ? ` Away: ${list(false)}.` : ''}`,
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
function remarkOnNearMisses(words: string[], agents: Recipient[], refuse: boolean): string[] {
  const names = [...agents.map(({ name }) => name), EVERYONE, HUMAN];
  const misses = words.flatMap((word) => {
    const name = nearName(word, names);
    return name ? { problem: `No agent named ${quote(word)} in this room.`, guess: `Did you mean @${name}?` } : [];
  });
  const [first] = misses;
  if (first && refuse)
    throw new Refusal(
      'not-found',
      first.problem,
      `${first.guess} Nothing was sent. If it is no name, put it in backticks.`,
    );
  return misses.slice(0, 3).map(({ problem, guess }) => `${problem} ${guess} That mention notified nobody.`);
}

export async function address(
  tx: Tx,
  room: number,
  sender: Pick<NewMessage, 'origin' | 'agent'>,
  { content, to, replyTo }: Address,
): Promise<Addressing> {
  const mentioned = mentions(content);
  if (!to && replyTo === undefined && mentioned.length === 0 && sender.origin !== 'human')
    return { to, recipients: [], parent: undefined, named: [], remarks: [] };

  const [members, parent] = await Promise.all([
    membersOf(tx, room),
    replyTo === undefined ? undefined : requireMessage(tx, room, 'reply_to', replyTo),
  ]);
  const agents = members.map(asRecipient);
  const everyone = agents.filter(({ active }) => active);
  const own = sender.origin === 'human' ? PERSON : sender.agent;
  const lookUp = (name: string): { name: string; found: Recipient[] } | undefined => {
    if (sameName(name, EVERYONE)) return { name: EVERYONE, found: everyone };
    const one = findByName([THE_PERSON, ...agents], name);
    return one && { name: one.name, found: [one] };
  };

  const named = (to ?? []).map((name) => {
    const match = lookUp(name);
    if (!match) throw unknownAgent('to', name, agents);
    return match;
  });
  if (to && named.every(({ name, found }) => name !== EVERYONE && found[0]?.key === own)) {
    throw new BadInput('to names only yourself.', 'Name someone else, or leave it out to tell the whole room.', {
      argument: 'to',
    });
  }
  const readings = mentioned.map((names) => ({ word: names[0] ?? '', match: names.map(lookUp).find(Boolean) }));
  const unknown = readings.filter(({ match }) => !match).map(({ word }) => word);
  const fromPerson = sender.origin === 'human';
  const remarks = remarkOnNearMisses(unknown.slice(0, LIMITS.recipients), agents, fromPerson && !to);

  const matches = [...named, ...readings.flatMap(({ match }) => match ?? [])];
  // The person's reply to their own message goes on to those that it was for.
  const inThread =
    fromPerson && parent?.origin === 'human' && !to && matches.length === 0 ? parent.mailFor : [parent?.agent];
  const repliedTo = agents.filter(({ key }) => inThread?.includes(key));
  const picked = [...matches.flatMap(({ name, found }) => (name === EVERYONE ? [] : found)), ...repliedTo];
  const recipients = [...matches.flatMap(({ found }) => found), ...repliedTo].filter(({ key }) => key !== own);
  const addressing = { parent, remarks, named: picked.map(({ key }) => key) };
  if (!fromPerson || to || recipients.length > 0)
    return {
      ...addressing,
      to: to && [...new Set(named.map(({ name }) => name))],
      recipients: [...new Set(recipients)],
    };
  if (parent?.origin === 'script' && parent.asks) return { ...addressing, to: [parent.sender], recipients: [] };
  // What the person says to nobody in particular is meant for everyone.
  return { ...addressing, to, recipients: everyone, named: everyone.map(({ key }) => key) };
}
