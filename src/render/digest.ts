// The digest, for the person's terminal.

import { groupBy, someLabels } from '../base/lists.js';
import { quoted, shortened, visible } from '../base/text.js';
import { ENDINGS } from '../core/guard/endings.js';
import { type Digest, doneIn, filesOf } from '../core/views/digest.js';
import { type Need, type NeedOf, needsOfKind } from '../core/views/need.js';
import { describeAgent, describeCondition } from './agents.js';
import { describePersonClaims } from './claims.js';
import { describePins } from './pins.js';
import { describeTask, summariseTasks } from './tasks.js';
import { clockTime, duration, localDay } from './time.js';
import { describeLanding } from './unlanded.js';

const MOST_TURNS = 5;
const MOST_MAIL = 10;
const MOST_TASKS = 15;

type Paint = (name: string) => string;

function wayBack({ restore, account }: NeedOf<'lost'>): string {
  if (account !== null) return `Run status as ${account} to see how to put it back.`;
  return restore === null ? 'No copy is saved.' : `To get it back: ${restore}`;
}

function describeNeed(need: Need, digest: Digest, paint: Paint): string {
  const { now } = digest;
  switch (need.kind) {
    case 'mail':
      return `${paint(need.sender)} wrote to you: ${quoted(shortened(need.content.replace(/\s+/g, ' '), 160))}. Answer with send --reply-to ${need.id}`;
    case 'blocked':
    case 'failed':
      return `${paint(need.agent)} (${visible(need.client)}) ${need.kind === 'blocked' ? 'has been ' : ''}${describeCondition({ ...need, condition: need.kind }, now)}`;
    case 'paused':
      return `${paint(need.agent)} has reached the wake limit, and waits for a prompt or a message from you`;
    case 'task':
      return `${need.id} (${need.why}): ${quoted(need.title)}`;
    case 'left':
      return `${paint(need.agent)} ${ENDINGS[need.ending]} ${duration(now - need.since)} ago, and left uncommitted: ${someLabels(filesOf(need, digest), 8)}`;
    case 'lost':
      return `${paint(need.agent)}'s uncommitted work was removed (loss ${need.number}): ${someLabels(filesOf(need, digest), 8)}. ${visible(wayBack(need))}${need.dismiss ? `\n  To dismiss it: ${visible(need.dismiss)}` : ''}`;
    case 'unlanded':
      return `${paint(need.agent)} has been gone for ${duration(now - need.since)}, and left ${describeLanding(need.commits, need)}\n  To dismiss it: ${visible(need.dismiss)}`;
    case 'trouble':
      return need.text;
    case 'conflict':
      return `${visible(need.agents.join(' and '))} would conflict in a merge: ${someLabels(need.paths, 8)}`;
  }
}

function describeNeeds(digest: Digest, paint: Paint): string[] {
  const { needs, moreMail, settingsProblem } = digest;
  const [mail, tasks] = [needsOfKind(needs, 'mail'), needsOfKind(needs, 'task')];
  const leftOut = new Set<Need>([...mail.slice(MOST_MAIL), ...tasks.slice(MOST_TASKS)]);
  const older = moreMail + Math.max(0, mail.length - MOST_MAIL);
  return [
    ...(settingsProblem ? [settingsProblem] : []),
    ...needs.filter((need) => !leftOut.has(need)).map((need) => describeNeed(need, digest, paint)),
    ...(older > 0 ? [`${older} older mails to you have no answer`] : []),
    ...(tasks.length > MOST_TASKS ? [`${tasks.length - MOST_TASKS} more tasks wait for you`] : []),
  ];
}

function describeTurn(
  { startedAt, endedAt, outcome, prompt, lastWords, error, files }: Digest['turns'][number],
  now: number,
): string[] {
  const day = localDay(endedAt) === localDay(now) ? '' : `${localDay(endedAt)} `;
  return [
    `    ${day}${clockTime(endedAt).slice(0, 5)}  ${outcome} after ${duration(endedAt - startedAt)}${prompt ? `: ${quoted(prompt)}` : ''}`,
    ...(files.length > 0 ? [`           changed: ${someLabels(files, 8)}`] : []),
    ...(lastWords ? [`           said: ${quoted(shortened(lastWords, 160))}`] : []),
    ...(error ? [`           error: ${quoted(error)}`] : []),
  ];
}

function describePlans(digest: Digest): string[] {
  const { tasks, pins, personClaims } = digest;
  const done = doneIn(digest);
  const latest = done.slice(-MOST_TASKS);
  return [
    summariseTasks(tasks, MOST_TASKS, '`agent-messaging task` lists all.'),
    done.length > 0
      ? [
          `Done in this time${done.length > latest.length ? `, the last ${latest.length} of ${done.length}` : ''}:`,
          ...latest.map(describeTask),
        ]
      : [],
    describePins(pins),
    describePersonClaims(personClaims),
  ].flatMap((lines) => (lines.length > 0 ? ['', ...lines] : []));
}

export function describeDigest(digest: Digest, paint: Paint): string[] {
  const { agents, turns, now } = digest;
  const needs = describeNeeds(digest, paint);
  const turnsOf = groupBy(turns, ({ name }) => name);
  const each = agents
    .filter(({ active, name }) => active || turnsOf.has(name))
    .flatMap((agent) => {
      const own = turnsOf.get(agent.name) ?? [];
      // Its turns hold its last words already.
      const entry = own.at(-1)?.lastWords ? { ...agent, lastWords: null } : agent;
      return [
        describeAgent(entry, now, { paint }),
        ...(own.length > MOST_TURNS ? [`    ${own.length - MOST_TURNS} earlier turn(s), then:`] : []),
        ...own.slice(-MOST_TURNS).flatMap((turn) => describeTurn(turn, now)),
      ];
    });
  return [
    ...(needs.length > 0 ? ['Needs you:', ...needs.map((line) => `- ${line}`)] : ['Nothing needs you.']),
    '',
    ...(each.length > 0 ? ['Agents:', ...each] : ['No agent is active, and none has finished a turn in this time.']),
    ...describePlans(digest),
  ];
}
