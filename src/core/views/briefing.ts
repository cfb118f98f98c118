import type { Agent } from '../../store/agents.js';
import { updateAgent } from '../../store/agents.js';
import type { Tx } from '../../store/store.js';
import type { Split } from '../agents/split.js';
import { findSplit } from '../agents/split.js';
import type { Moment } from '../agents/turns.js';
import { noteMoment } from '../agents/turns.js';
import { lapseClaims } from '../claims/lapsing.js';
import type { Connection, Visit } from '../connection.js';
import type { OpenQuestion } from './questions.js';
import { questionsIn } from './questions.js';
import type { RosterEntry } from './roster.js';
import { roster } from './roster.js';

/** What a model is told when its session starts, and again when it has lost its context. */
export interface Briefing {
  peers: RosterEntry[];
  claims: string[];
  /** Those that it asked or was asked. */
  questions: OpenQuestion[];
  split: Split | undefined;
}

/** Undefined if there is nothing to tell. The briefing then stays due, until the agent has company. */
async function takeBriefing(tx: Tx, { agent, room, place, present }: Visit): Promise<Briefing | undefined> {
  await lapseClaims(tx);
  const me = agent.name;
  const agents = await roster(tx, room.key, place);
  const briefing: Briefing = {
    peers: agents.filter(({ active, name }) => active && name !== me),
    claims: agents.find(({ name }) => name === me)?.claims ?? [],
    questions: (await questionsIn(tx, room.key)).filter(({ asker, asked }) => asker === me || asked.includes(me)),
    split: await findSplit(tx, place, present),
  };
  if (briefing.peers.length + briefing.claims.length + briefing.questions.length === 0 && !briefing.split)
    return undefined;
  await updateAgent(tx, agent, { briefed: 1 });
  return briefing;
}

export interface Turn {
  agent: Agent;
  room: number;
  /** Mail should keep the agent from stopping. */
  keepGoing: boolean;
  /** What this hook says reaches the agent's own model. */
  isHeard: boolean;
  briefing: Briefing | undefined;
}

/** Records a moment of the agent's turn, and gives its briefing if that is due. */
export function reportMoment(connection: Connection, moment: Moment): Promise<Turn> {
  return connection.visit(undefined, async (tx, visit) => {
    const { agent, keepGoing } = await noteMoment(tx, visit.agent, moment);
    const isHeard =
      moment.kind !== 'stop' &&
      moment.kind !== 'failure' &&
      !moment.subagent &&
      !moment.mute &&
      agent.delegatedAt === null;
    const due = isHeard && !agent.briefed && (moment.kind === 'start' || moment.kind === 'prompt');
    const briefing = due ? await takeBriefing(tx, { ...visit, agent }) : undefined;
    return { agent, room: visit.room.key, keepGoing, isHeard, briefing };
  });
}
