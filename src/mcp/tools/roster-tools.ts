import { someNames, visible } from '../../base/text.js';
import { setStatus } from '../../core/agents/status.js';
import type { RosterEntry } from '../../core/views/roster.js';
import { whoForAgent } from '../../core/views/who.js';
import { describeAgent, describeSplit } from '../../render/agents.js';
import { describeLines, describeOverlaps, describePersonClaims } from '../../render/claims.js';
import { HAS_HOOKS } from '../../render/instructions.js';
import { bodyBudget, fitLines } from '../../render/listing.js';
import { describePins } from '../../render/pins.js';
import { describeQuestions } from '../../render/questions.js';
import { summariseTasks } from '../../render/tasks.js';
import { text } from '../parameters.js';
import { defineTool } from '../tool.js';

export const getAgentNames = defineTool({
  name: 'get_agent_names',
  description: 'See who is working on this project now, their status and claims, and who is waiting on whom.',
  effect: 'read',
  parameters: {},
  async run(args, { connection, client }) {
    const {
      room,
      now,
      agents,
      questions,
      lines: waiting,
      overlaps,
      split,
      personClaims,
      tasks,
      pins,
    } = await whoForAgent(connection, args.project_path);
    const active = agents.filter((agent) => agent.active);
    const away = agents.filter((agent) => !agent.active).map(({ name }) => name);
    // The reader knows its own prompt and answer.
    const describe = (agent: RosterEntry): string =>
      describeAgent(agent.name === connection.agent?.name ? { ...agent, doing: null, lastWords: null } : agent, now, {
        brief: 'roster',
      });
    const lines = [
      'Agents in this chat room:',
      active.map(({ name }) => name).join(', ') || '(none)',
      ...agents.filter((agent) => agent.active || agent.claims.length > 0).map(describe),
      ...(away.length > 0 ? [`Away: ${someNames(away.reverse(), 10)}`] : []),
      ...describePersonClaims(personClaims),
      ...describePins(pins),
      ...summariseTasks(tasks, 8, 'The task tool lists all.'),
      ...describeLines(waiting),
      ...describeOverlaps(overlaps),
      ...describeQuestions(questions, connection.agent?.name),
      ...describeSplit(split, 'project_path'),
      ...(connection.agent?.state && connection.agent.briefed !== 1 ? [HAS_HOOKS] : []),
    ];
    return { room, lines: fitLines(lines, bodyBudget(client), 'The command `agent-messaging who` shows all.') };
  },
});

export const heartbeat = defineTool({
  name: 'heartbeat',
  description: 'Set the status that others see. Not needed to stay active.',
  effect: 'set',
  parameters: { status: text('One line: what you are working on. "-" clears it.') },
  async run(args, { connection }) {
    const { room, status } = await setStatus(connection, args.project_path, args.status);
    return { room, lines: [`Heartbeat recorded.${status ? ` Your status: ${visible(status)}` : ''}`] };
  },
});
