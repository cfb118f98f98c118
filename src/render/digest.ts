// The digest, for the person's terminal.

import { groupBy, someLabels } from '../base/lists.js';
import { quoted, shortened, visible } from '../base/text.js';
import { ENDINGS } from '../core/guard/endings.js';
import { isStuck } from '../core/tasks/board.js';
import { type Digest, doneIn } from '../core/views/digest.js';
import { conditionOf, describeAgent } from './agents.js';
import { describePersonClaims } from './claims.js';
import { describePins } from './pins.js';
import { describeTask, summariseTasks } from './tasks.js';
import { clockTime, duration, localDay } from './time.js';

const MOST_TURNS = 5;
const MOST_MAIL = 10;
const MOST_TASKS = 15;

type Paint = (name: string) => string;

function needsOf(digest: Digest, paint: Paint): string[] {
  const { agents, mail, paused, leftovers, overlaps, tasks, now, settingsProblem } = digest;
  const stuck = agents.filter(({ condition }) => condition === 'blocked' || condition === 'failed');
  const conflicts = groupBy(
    overlaps.filter(({ conflict }) => conflict),
    (overlap) => overlap.agents.join(' and '),
  );
  return [
    ...(settingsProblem ? [settingsProblem] : []),
    ...stuck.map(
      (agent) =>
        `${paint(agent.name)} (${visible(agent.client)}) ${agent.condition === 'blocked' ? 'has been ' : ''}${conditionOf(agent, now)}`,
    ),
    ...(mail.length > MOST_MAIL ? [`${mail.length - MOST_MAIL} older mails to you have no answer`] : []),
    ...mail
      .slice(-MOST_MAIL)
      .map(
        ({ id, sender, content }) =>
          `${paint(sender)} wrote to you: ${quoted(shortened(content.replace(/\s+/g, ' '), 160))}. Answer with send --reply-to ${id}`,
      ),
    ...tasks.filter(isStuck).slice(0, MOST_TASKS).map(describeTask),
    ...paused.map((name) => `${paint(name)} has reached the wake limit, and waits for a prompt or a message from you`),
    ...leftovers.map(
      ({ name, ending, leftAt, files }) =>
        `${paint(name)} ${ENDINGS[ending]} ${duration(now - leftAt)} ago, and left uncommitted: ${someLabels(files, 8)}`,
    ),
    ...[...conflicts].map(
      ([names, files]) =>
        `${names} would conflict in a merge: ${someLabels(
          files.map(({ path }) => path),
          8,
        )}`,
    ),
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
  const needs = needsOf(digest, paint);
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
