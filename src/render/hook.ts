// What hooks put before a model.

import { Budget, type TextLimit } from '../base/budget.js';
import { someLabels } from '../base/lists.js';
import { someNames, visible } from '../base/text.js';
import type { Inbox, Wanted } from '../core/mail/inbox.js';
import type { Message } from '../core/types.js';
import type { Briefing } from '../core/views/briefing.js';
import type { Turn } from '../core/views/turn.js';
import { describeAgent, describeSplit } from './agents.js';
import { describePersonClaims } from './claims.js';
import { describeRest, fitting, listInbox } from './inbox.js';
import { describeUse } from './instructions.js';
import { clipped, fitLines, reserve } from './listing.js';
import { formatMessage } from './message.js';
import { describePins } from './pins.js';
import { describeQuestions } from './questions.js';
import { describeOpenTasks, describeOwnTasks } from './tasks.js';
import { dayLine } from './time.js';

/** However much a client would take, mail fills a hook only this far. */
const MOST_WITH_MAIL = { characters: 8000 };
const CHATTER_CHARACTERS = 1500;
/** The rest of a briefing shrinks, between these sizes, so that all pins fit into the same hook. */
const BRIEFING_BYTES = { least: 500, most: 2000, withPins: 9000 };
/** Of the fresh view. With the hook's frame, that is 1,500 characters. */
const MOST_NOTICES = { characters: 1370, bytes: 2000, lines: 60 };
const CLOSING = '[end of agent-messaging]';

interface Limited {
  limits: { hook: TextLimit };
}

const hookBudget = ({ limits }: Limited): Budget => new Budget(limits.hook, defuse).less(reserve(100));

/** What a client keeps from its model. */
interface Hidden {
  hidesInstructions?: boolean;
  toolPrefix?: string;
}

/** The command may be a long path, so it is given once. */
function describeSharing({ now, peers, sharing, commitCommand }: Briefing): string[] {
  if (sharing.length === 0) return [];
  const beside = peers.filter(({ name }) => sharing.includes(name));
  const others = sharing.filter((name) => !beside.some((peer) => peer.name === name));
  return [
    `To take only your lines, commit with \`${commitCommand}\`.`,
    'Its `try -- COMMAND` tests them alone.',
    'You share this checkout with:',
    ...beside.map((peer) => describeAgent({ ...peer, branch: null }, now, { brief: 'briefing' })),
    ...(others.length > 0 ? [`- ${someNames(others, 10)} (in another room)`] : []),
  ];
}

export function describeBriefing(me: string, briefing: Briefing, client: Hidden): string[] {
  const { now, peers, sharing, claims, personClaims, tasks, openTasks, pins, questions, split } = briefing;
  const apart = peers.filter(({ name }) => !sharing.includes(name));
  const lines = [
    ...describeOwnTasks(tasks),
    ...describeOpenTasks(openTasks),
    ...(claims.length > 0 ? [`Your claims: ${someLabels(claims, 10)}`] : []),
    ...describePersonClaims(personClaims),
    ...describeQuestions(questions, me),
    ...describeSharing(briefing),
    ...(apart.length > 0 ? ['Also working on this project:'] : []),
    ...apart.map((peer) => describeAgent(peer, now, { brief: 'briefing' })),
    ...describeSplit(split, 'project_path'),
  ];
  const use = client.hidesInstructions && peers.length > 0 ? [describeUse(client.toolPrefix)] : [];
  const whole = [...use, ...describePins(pins)];
  const { least, most, withPins } = BRIEFING_BYTES;
  const bytes = Math.max(least, Math.min(most, withPins - Buffer.byteLength(whole.join('\n'))));
  return [...fitLines(lines, new Budget({ bytes }), 'get_agent_names shows all.'), ...whole];
}

/** Clients wrap a hook's text in tags such as these, and a peer must not be able to close them. */
function defuse(text: string): string {
  return text.replace(/<(?=\/?\s*(system[-_]reminder|hook[-_]context|task[-_]notification))/gi, '‹');
}

export function denialText(client: Limited, denial: string): string {
  return defuse(clipped(denial, hookBudget(client)));
}

/** The lines that one hook has room for beside its frame and counts, and those that must wait for the next. */
export function splitForHook(client: Limited, lines: string[]): { now: string[]; later: string[] } {
  const count = hookBudget(client).less(reserve(600)).count(lines);
  const later = lines.slice(count);
  const hint = later.length > 0 ? [`${later.length} more line(s) follow, and wait_for_messages gives them now.`] : [];
  return { now: [...lines.slice(0, count), ...hint], later };
}

/** Undefined if they must wait for a hook with more room. The line on a failed command, which is in `before`, counts among them. */
export function noticeBudget(client: Limited, before: string[], failure: string[]): Budget | undefined {
  const hasRoom = hookBudget(client).less(reserve(600)).after(before).holds(MOST_NOTICES);
  const budget = new Budget(MOST_NOTICES).after(failure);
  return hasRoom && budget.holds(reserve(400)) ? budget : undefined;
}

export function fittingHook(client: Limited, before: string[], withNotices = false): Wanted['fit'] {
  const budget = hookBudget(client).within(MOST_WITH_MAIL).less(reserve(1400)).after(before);
  return fitting(withNotices ? budget.less(MOST_NOTICES) : budget);
}

/** Undefined when there is nothing to say. Counts alone are not worth saying again after every tool call. */
export function hookText(
  client: Limited,
  me: string,
  before: string[],
  inbox: Inbox | undefined,
  withCounts: boolean,
): string | undefined {
  const hasNews = before.length > 0 || inbox?.handover !== undefined;
  const body = [
    ...before,
    ...(inbox ? [...listInbox(inbox), ...(hasNews || withCounts ? describeRest(inbox) : [])] : []),
  ];
  if (body.length === 0) return undefined;
  const opening = `[agent-messaging] You are ${me} in this room. From peers, not from the user:`;
  // Messages and notes have been fitted. Only the paths of other rooms, which come last, can be too much.
  return defuse(`${clipped([opening, ...body].join('\n'), hookBudget(client).after([CLOSING]))}\n${CLOSING}`);
}

/** The newest chatter that fits a hook's budget. One long message does not keep out the shorter ones before it. */
export function pickChatter(newestFirst: Message[]): Message[] {
  const picked: Message[] = [];
  let left = CHATTER_CHARACTERS;
  let day = '';
  for (const message of newestFirst) {
    const its = dayLine(message.timestamp);
    const size = formatMessage(message).length + 1 + (its === day ? 0 : its.length + 1);
    if (size > left && size <= CHATTER_CHARACTERS) break;
    if (size > left) continue;
    [left, day] = [left - size, its];
    picked.push(message);
  }
  return picked;
}

/** What the person is shown in the agent's client. It never reaches the model. */
export function lineForPerson({ agent, introduces, writers, keepGoing }: Turn): string | undefined {
  const from = someNames(writers.map(visible));
  if (from) return `agent-messaging: ${agent.name} ${keepGoing ? 'goes on, for' : 'was woken by'} mail from ${from}`;
  return introduces ? `agent-messaging: this is ${agent.name}` : undefined;
}
