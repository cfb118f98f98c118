import { whoForPerson } from '../../core/views/who.js';
import { describeAgent, describeSplit } from '../../render/agents.js';
import { describeOverlaps } from '../../render/claims.js';
import { describeQuestions } from '../../render/questions.js';
import { type CommandFactory, command, placeOf, type RoomOptions } from '../command.js';
import { paintSender, print, printJson } from '../terminal.js';

export const who: CommandFactory = (context) =>
  command('who', "list the room's agents", ['agent-messaging who', 'agent-messaging who --project ~/shop --json'])
    .option('--json', 'a JSON array')
    .action(async (options: RoomOptions & { json?: boolean }) => {
      const { agents, questions, overlaps, split } = await whoForPerson(context(), placeOf(context(), options));
      if (options.json) return printJson(agents);
      const describe = (active: boolean): string[] =>
        agents.filter((agent) => agent.active === active).map((agent) => describeAgent(agent, paintSender));
      const [active, away] = [describe(true), describe(false)];
      print(
        ...(active.length > 0 ? ['Active:', ...active] : ['No agent is active in this room.']),
        ...(away.length > 0 ? ['Away:', ...away] : []),
        ...describeOverlaps(overlaps),
        ...describeQuestions(questions),
        ...describeSplit(split, '--project'),
      );
    });
