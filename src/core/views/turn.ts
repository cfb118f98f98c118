import type { Agent } from '../../store/agents.js';
import type { Tx } from '../../store/store.js';
import type { Moment } from '../agents/turns.js';
import { isAroundTool, isUneventful, noteMoment } from '../agents/turns.js';
import type { Connection, Visit } from '../connection.js';
import type { Unseen } from '../mail/inbox.js';
import { countUnseen } from '../mail/inbox.js';
import type { Briefing } from './briefing.js';
import { takeBriefing } from './briefing.js';

export interface Turn {
  agent: Agent;
  room: number;
  /** Mail should keep the agent from stopping. */
  keepGoing: boolean;
  /** Set if what this hook says reaches the agent's own model. */
  unseen: Unseen | undefined;
  briefing: Briefing | undefined;
}

function isHeard({ delegatedAt }: Agent, { kind, subagent, mute }: Moment): boolean {
  return (kind === 'start' || kind === 'prompt' || kind === 'after-tool') && !subagent && !mute && delegatedAt === null;
}

async function turnOf(tx: Tx, visit: Visit, moment: Moment, keepGoing: boolean): Promise<Turn> {
  const { agent, room } = visit;
  const heard = isHeard(agent, moment);
  const [briefing, unseen] = await Promise.all([
    heard && !agent.briefed && moment.kind !== 'after-tool' ? takeBriefing(tx, visit) : undefined,
    heard ? countUnseen(tx, agent, room.key) : undefined,
  ]);
  return { agent, room: room.key, keepGoing, briefing, unseen };
}

/** Records a moment of the agent's turn, and says what is due. Most moments around a tool need only a read. */
export async function reportMoment(connection: Connection, moment: Moment): Promise<Turn> {
  const quiet =
    isAroundTool(moment) &&
    (await connection.read(undefined, async (tx, { agent, room, ...peek }) =>
      agent && room && isUneventful(agent, moment) ? turnOf(tx, { ...peek, agent, room }, moment, false) : undefined,
    ));
  return (
    quiet ||
    connection.visit(undefined, async (tx, visit) => {
      const { agent, keepGoing } = await noteMoment(tx, visit.agent, moment);
      return turnOf(tx, { ...visit, agent }, moment, keepGoing);
    })
  );
}
