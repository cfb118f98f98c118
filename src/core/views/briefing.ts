import { findCheckout } from '../../git/checkout.js';
import { updateAgent } from '../../store/agents.js';
import { presentInRepositories } from '../../store/members.js';
import { type Pin, pinsIn } from '../../store/pins.js';
import type { Tx } from '../../store/store.js';
import { dueTasksFor, type Task, takenTasks } from '../../store/tasks.js';
import { findSplit, type Split } from '../agents/split.js';
import { ownCommand, type Settings } from '../config/settings.js';
import type { Visit } from '../connection.js';
import { isHeldBy } from '../tasks/holding.js';
import { type OpenQuestion, questionsIn } from './questions.js';
import { type RosterEntry, roster } from './roster.js';

const MOST_OPEN_TASKS = 3;

/** What a model is told when its session starts, and again when it has lost its context. */
export interface Briefing {
  now: number;
  peers: RosterEntry[];
  /** The agents, of any room, that work in this very checkout. */
  sharing: string[];
  /** How to commit beside them, as its shell can run it. */
  commitCommand: string;
  claims: string[];
  personClaims: string[];
  /** Those that it holds. */
  tasks: Task[];
  /** The first few that it could take. */
  openTasks: Task[];
  pins: Pin[];
  /** Those that it asked or was asked. */
  questions: OpenQuestion[];
  split: Split | undefined;
}

/** Undefined if there is nothing to tell. An agent that is alone is told only its tasks and the pins, and is briefed again when it has company. */
export async function takeBriefing(
  tx: Tx,
  { agent, room, place, present }: Visit,
  settings: Settings,
): Promise<Briefing | undefined> {
  const me = agent.name;
  const [{ agents, personClaims, now }, questions, split, neighbours, taken, openTasks, pins] = await Promise.all([
    roster(tx, room.key, settings, 'agent', place),
    questionsIn(tx, room.key),
    findSplit(tx, place, present),
    presentInRepositories(tx, room.key),
    takenTasks(tx, room.key),
    dueTasksFor(tx, room.key, agent, 0, MOST_OPEN_TASKS),
    pinsIn(tx, room.key),
  ]);
  const sharing = neighbours.filter(
    ({ name, account, directory }) =>
      place.checkout && name !== me && account === agent.account && findCheckout(directory)?.top === place.checkout.top,
  );
  const briefing: Briefing = {
    now,
    sharing: [...new Set(sharing.map(({ name }) => name))],
    commitCommand: ownCommand(settings, ['commit', '-m', 'TEXT']),
    peers: agents.filter(({ active, name }) => active && name !== me),
    claims: agents.find(({ name }) => name === me)?.claims ?? [],
    questions: questions.filter(({ asker, asked }) => asker === me || asked.includes(me)),
    split,
    personClaims,
    tasks: taken.filter((task) => isHeldBy(task, agent)),
    openTasks,
    pins,
  };
  const isAlone = briefing.peers.length + briefing.claims.length + briefing.questions.length === 0 && !briefing.split;
  if (isAlone && (agent.briefed === 2 || pins.length + briefing.tasks.length === 0)) return undefined;
  await updateAgent(tx, agent, { briefed: isAlone ? 2 : 1 });
  return briefing;
}
