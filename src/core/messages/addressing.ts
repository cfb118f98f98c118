// Whose mail a message is.

import { BadInput } from '../../base/errors.js';
import type { Message, NewMessage } from '../../store/history/message.js';
import { findMessages, PERSON } from '../../store/mail.js';
import { membersOf, type NamedMember, presentInRepositories } from '../../store/members.js';
import { renumbered } from '../../store/questions.js';
import type { Tx } from '../../store/store.js';
import { LIMITS } from '../limits.js';
import { mentions } from './mentions.js';
import { EVERYONE, findByName, HUMAN, sameName } from './names.js';
import type { Recipient } from './posting.js';
import { requireMessage } from './selecting.js';
import { addressee, mistypedName, nearMisses, remarkOnMiss, unknownAgent } from './unknown-names.js';

export interface Address {
  content: string;
  to?: string[] | undefined;
  replyTo?: number | undefined;
  /** It is nobody's mail, whatever it says. */
  quiet?: boolean | undefined;
}

export interface Addressing {
  /** `to`, with the names as their owners spell them. */
  to: string[] | undefined;
  recipients: Recipient[];
  parent: Message | undefined;
  /** Those whose questions it may answer: they were picked out, and not reached as part of everyone. */
  named: number[];
  isForAll?: boolean;
  /** About mentions that reached nobody. */
  remarks: string[];
}

export const THE_PERSON: Recipient = { key: PERSON, name: HUMAN, session: 0, active: true };

export function asRecipient({ agent, name, agentSession, present, leftAt }: NamedMember): Recipient {
  return { key: agent, name, session: agentSession, active: present === 1 && leftAt === null };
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

/** `init` gives an open question a new number. An agent that has not been told so yet still replies to the old one. */
async function parentOf(tx: Tx, room: number, agent: number | undefined, id: number): Promise<Message> {
  const [moved, [message]] = await Promise.all([
    agent && renumbered(tx, room, agent, id),
    findMessages(tx, room, [id]),
  ]);
  return (moved ? undefined : message) ?? requireMessage(tx, room, 'reply_to', moved || id);
}

/** A read cannot make agents leave whose sessions have ended, so it says which are `living`. */
export async function address(
  tx: Tx,
  room: number,
  sender: Pick<NewMessage, 'origin' | 'agent'>,
  { content, to, replyTo, quiet }: Address,
  living?: { key: number }[],
): Promise<Addressing> {
  const mentioned = mentions(content);
  if (!to && replyTo === undefined && mentioned.length === 0 && sender.origin !== 'human')
    return { to, recipients: [], parent: undefined, named: [], remarks: [] };

  const [members, parent] = await Promise.all([
    membersOf(tx, room),
    replyTo === undefined ? undefined : parentOf(tx, room, sender.agent, replyTo),
  ]);
  if (quiet) return { to: undefined, recipients: [], parent, named: [], remarks: [] };
  const agents = members
    .map(asRecipient)
    .map((agent) => (!living || living.some(({ key }) => key === agent.key) ? agent : { ...agent, active: false }));
  const everyone = agents.filter(({ active }) => active);
  const own = sender.origin === 'human' ? PERSON : sender.agent;
  const lookUp = (name: string): { name: string; found: Recipient[] } | undefined => {
    if (sameName(name, EVERYONE)) return { name: EVERYONE, found: everyone };
    const one = findByName([THE_PERSON, ...agents], name);
    return one && { name: one.name, found: [one] };
  };

  const readings = mentioned.map((names) => ({ word: names[0] ?? '', match: names.map(lookUp).find(Boolean) }));
  const unknown = readings.filter(({ match }) => !match).map(({ word }) => word);
  const fromPerson = sender.origin === 'human';
  const opening = fromPerson && !to ? addressee(content, agents) : undefined;
  const neighbours =
    unknown.length > 0 || to?.some((name) => !lookUp(name)) ? await presentInRepositories(tx, room) : [];
  const named = (to ?? []).map((name) => {
    const match = lookUp(name);
    if (!match) throw unknownAgent('to', name, agents, neighbours);
    return match;
  });
  if (to && named.every(({ name, found }) => name !== EVERYONE && found[0]?.key === own)) {
    throw new BadInput('to names only yourself.', 'Name someone else, or leave it out to tell the whole room.', {
      argument: 'to',
    });
  }
  const misses = nearMisses(unknown.slice(0, LIMITS.recipients), agents, neighbours);
  // An agent's near miss is sent, with a remark. The person's could go to everyone.
  if (fromPerson && !to && misses[0]) throw mistypedName(misses[0], agents, neighbours);

  const matches = [...named, ...readings.flatMap(({ match }) => match ?? [])];
  const isForAll = matches.some(({ name }) => name === EVERYONE);
  const picked = [
    ...matches.flatMap(({ name, found }) => (name === EVERYONE ? [] : found)),
    ...agents.filter(({ key }) => key === parent?.agent),
  ];
  const chosen = [...matches.flatMap(({ found }) => found), ...picked].filter(({ key }) => key !== own);
  const strays = [...misses, ...unknown.filter((word) => word === opening)];
  const remarks = strays.slice(0, 3).map((word) => remarkOnMiss(word, agents, neighbours));
  const addressing = { parent, remarks, isForAll, to: to && [...new Set(named.map(({ name }) => name))] };

  if (!fromPerson || to || isForAll || chosen.length > 0) {
    const recipients = [...new Set(chosen)];
    const answered = !isForAll ? picked : alone(recipients).filter((one) => fromPerson || picked.includes(one));
    return { ...addressing, recipients, named: answered.map(({ key }) => key) };
  }
  if (parent?.origin === 'script' && parent.asks)
    return { ...addressing, to: [parent.sender], recipients: [], named: [] };
  if (opening !== undefined) throw mistypedName(opening, agents, neighbours);
  // The person's reply to their own message goes on to those that it was for. Anything else is meant for everyone.
  const inThread = agents.filter(({ key }) => parent?.origin === 'human' && parent.mailFor?.includes(key));
  const recipients = inThread.length > 0 ? inThread : everyone;
  return { ...addressing, recipients, named: alone(recipients).map(({ key }) => key) };
}

/** What is said to a crowd answers none of them: "go ahead" may be meant for another's question. */
function alone(recipients: Recipient[]): Recipient[] {
  return recipients.length === 1 ? recipients : [];
}

/** For an argument that names one agent. Models know `to` as a list from send_message. */
export function oneName(argument: string, given: string[]): string | undefined {
  const [name, ...more] = cleanNames(argument, given) ?? [];
  if (more.length > 0)
    throw new BadInput(`${argument} names several agents.`, 'Only one can have it: name one.', { argument });
  return name;
}
