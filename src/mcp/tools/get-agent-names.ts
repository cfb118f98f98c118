import { someNames } from '../../base/text.js';
import { findSplit, namedOverlaps, questionsIn, roster } from '../../core/agents/roster.js';
import { lapseClaims } from '../../core/claims/lapsing.js';
import { describeAgent, describeSplit } from '../../render/agents.js';
import { describeOverlaps } from '../../render/claims.js';
import { BODY_BYTES, fitLines } from '../../render/listing.js';
import { describeQuestions } from '../../render/questions.js';
import { defineTool } from '../tool.js';

export const getAgentNames = defineTool({
  name: 'get_agent_names',
  description: 'See who is working on this project now, their status and claims, and who is waiting on whom.',
  effect: 'read',
  parameters: {},
  run: (args, { connection }) =>
    connection.look(args.project_path, async (tx, { agent: me, room, place, present }) => {
      await lapseClaims(tx);
      const agents = room ? await roster(tx, room.key, place) : [];
      const active = agents.filter((agent) => agent.active);
      const away = agents.filter((agent) => !agent.active).map(({ name }) => name);
      const lines = [
        'Agents in this chat room:',
        active.map(({ name }) => name).join(', ') || '(none)',
        ...agents.filter((agent) => agent.active || agent.claims.length > 0).map((agent) => describeAgent(agent)),
        ...(away.length > 0 ? [`Away: ${someNames(away.reverse(), 10)}`] : []),
        ...describeOverlaps(room ? await namedOverlaps(tx, room.key, present) : []),
        ...describeQuestions(room ? await questionsIn(tx, room.key) : [], me.name),
        ...describeSplit(await findSplit(tx, place, present), 'project_path'),
      ];
      return { room: room?.key, lines: fitLines(lines, BODY_BYTES, 'The command `agent-messaging who` shows all.') };
    }),
});
