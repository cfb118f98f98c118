import { whoForPerson } from '../../core/views/who.js';
import { describeAgent, describeSplit } from '../../render/agents.js';
import { describeLines, describeOverlaps } from '../../render/claims.js';
import { describeQuestions } from '../../render/questions.js';
import { type CommandFactory, command, placeOf, type RoomOptions } from '../command.js';
import { paintSender, print, printJson } from '../terminal.js';

export const who: CommandFactory = (context) =>
  command('who', "list the room's agents", ['agent-messaging who', 'agent-messaging who --project ~/shop --json'])
    .option('--json', 'a JSON array')
    .action(async (options: RoomOptions & { json?: boolean }) => {
      const place = placeOf(context(), options);
      // For programs, claims are relative to the room's top wherever they ask from.
      const { agents, questions, lines, overlaps, split } = await whoForPerson(
        context(),
        options.json ? { ...place, directory: place.root } : place,
      );
      if (options.json) return printJson(agents);
      const describe = (active: boolean): string[] =>
        agents.filter((agent) => agent.active === active).map((agent) => describeAgent(agent, paintSender));
      const [active, away] = [describe(true), describe(false)];
      print(
        ...(active.length > 0 ? ['Active:', ...active] : ['No agent is active in this room.']),
        ...(away.length > 0 ? ['Away:', ...away] : []),
        ...describeLines(lines),
        ...describeOverlaps(overlaps),
        ...describeQuestions(questions),
        ...describeSplit(split, '--project'),
      );
    });
