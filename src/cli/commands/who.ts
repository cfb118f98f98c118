import type { RosterEntry } from '../../core/views/roster.js';
import { whoAt } from '../../core/views/who.js';
import { describeAgent, describeSplit } from '../../render/agents.js';
import { describeLines, describeOverlaps, describePersonClaims } from '../../render/claims.js';
import { describeQuestions } from '../../render/questions.js';
import { type CommandFactory, command, placeOf, type RoomOptions } from '../command.js';
import { paintSender, print, printJson, viewerOf } from '../terminal.js';

const MOST_AWAY = 5;

export const who: CommandFactory = (context) =>
  command('who', "list the room's agents", ['agent-messaging who', 'agent-messaging who --project ~/shop --json'])
    .option('--all', `list every agent that is away, and not only the last ${MOST_AWAY}`)
    .option('--json', 'a JSON array')
    .action(async (options: RoomOptions & { json?: boolean; all?: boolean }) => {
      const place = placeOf(context(), options);
      // For programs, claims are relative to the room's top wherever they ask from.
      const { now, agents, questions, lines, overlaps, split, personClaims } = await whoAt(
        context(),
        options.json ? { ...place, directory: place.root } : place,
        viewerOf(process.env),
      );
      if (options.json) return printJson(agents);
      const describe = (agent: RosterEntry): string => describeAgent(agent, now, { paint: paintSender });
      const active = agents.filter((agent) => agent.active).map(describe);
      const absent = agents.filter((agent) => !agent.active);
      const latest = absent
        .toSorted((a, b) => (a.since ?? '').localeCompare(b.since ?? ''))
        .slice(options.all ? 0 : -MOST_AWAY);
      const away = absent.filter((agent) => latest.includes(agent)).map(describe);
      if (away.length < absent.length) away.push(`and ${absent.length - away.length} more. --all lists them.`);
      print(
        ...(active.length > 0 ? ['Active:', ...active] : ['No agent is active in this room.']),
        ...(away.length > 0 ? ['Away:', ...away] : []),
        ...describePersonClaims(personClaims),
        ...describeLines(lines),
        ...describeOverlaps(overlaps),
        ...describeQuestions(questions),
        ...describeSplit(split, '--project'),
      );
    });
