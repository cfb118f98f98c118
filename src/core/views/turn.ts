import { type Agent, updateAgent } from '../../store/agents.js';
import { findMessages, unseenMailOf } from '../../store/mail.js';
import type { Tx } from '../../store/store.js';
import { cutTurn, recordActivity } from '../agents/activity.js';
import { isAroundTool, isUneventful, type Moment, noteMoment } from '../agents/turns.js';
import type { Settings } from '../config/settings.js';
import type { Connection, Visit } from '../connection.js';
import { countUnseen, type Unseen } from '../mail/inbox.js';
import type { Place } from '../rooms/places.js';
import { type Briefing, takeBriefing } from './briefing.js';

export interface Turn {
  agent: Agent;
  place: Place;
  room: number;
  /** Mail should keep the agent from stopping. */
  keepGoing: boolean;
  /** Set if what this hook says reaches the agent's own model. */
  unseen: Unseen | undefined;
  briefing: Briefing | undefined;
  hasCompany: boolean;
  /** This is the first hook of its session. */
  isNew?: boolean;
  /** The person is to be shown the agent's name now. */
  introduces: boolean;
  /** Who has written the mail that starts or prolongs this turn. */
  writers: string[];
  /** A line for the person about their settings, at each start and prompt until they are mended. */
  warning: string | undefined;
}

function isHeard({ delegatedAt }: Agent, { kind, subagent, mute }: Moment): boolean {
  return (kind === 'start' || kind === 'prompt' || kind === 'after-tool') && !subagent && !mute && delegatedAt === null;
}

const MOST_WRITERS = 5;

async function writersTo(tx: Tx, { key }: Agent): Promise<string[]> {
  const mail = (await unseenMailOf(tx, key)).slice(-MOST_WRITERS);
  const messages = await Promise.all(mail.map(({ room, id }) => findMessages(tx, room, [id])));
  return [...new Set(messages.flat().map(({ sender }) => sender))];
}

function introduces({ agent, present }: Visit, { showsLine, subagent }: Moment): boolean {
  return showsLine && !subagent && !agent.introduced && present.length > 1;
}

async function turnOf(tx: Tx, visit: Visit, moment: Moment, keepGoing: boolean, settings: Settings): Promise<Turn> {
  const { agent, room, place, present, member } = visit;
  const heard = isHeard(agent, moment);
  const isWoken = keepGoing || (moment.kind === 'prompt' && moment.words.prompt === undefined);
  const [briefing, unseen, writers] = await Promise.all([
    heard && agent.briefed !== 1 && moment.kind !== 'after-tool' ? takeBriefing(tx, visit, settings) : undefined,
    heard ? countUnseen(tx, agent, room.key, member && { room, member }) : undefined,
    isWoken && moment.showsLine ? writersTo(tx, agent) : [],
  ]);
  const problem = moment.showsLine && (moment.kind === 'start' || moment.kind === 'prompt') && settings.problem;
  const warning = problem ? `agent-messaging: ${problem}` : undefined;
  const forPerson = { hasCompany: present.length > 1, introduces: introduces(visit, moment), writers, warning };
  return { agent, room: room.key, keepGoing, briefing, unseen, place, ...forPerson };
}

/** Records a moment of the agent's turn, and says what is due. Most moments around a tool need only a read. */
export async function reportMoment(connection: Connection, moment: Moment): Promise<Turn> {
  const { settings } = connection.context;
  const quiet =
    isAroundTool(moment) &&
    (await connection.read(undefined, async (tx, { agent, room, ...peek }) => {
      const visit = agent && room && { ...peek, agent, room };
      return visit && isUneventful(visit.agent, moment) && !introduces(visit, moment)
        ? turnOf(tx, visit, moment, false, settings)
        : undefined;
    }));
  return (
    quiet ||
    connection.visit(undefined, async (tx, { member: _mayChange, ...visit }) => {
      const { agent, keepGoing } = await noteMoment(tx, visit.agent, moment);
      if (introduces(visit, moment)) await updateAgent(tx, agent, { introduced: 1 });
      const words = moment.subagent && moment.kind !== 'permission' ? {} : moment.words;
      // A start with a turn still open is the resumption of a session that was cut off.
      if (moment.kind === 'start' && !moment.midTurn) await cutTurn(tx, visit.room.key, visit.agent);
      const [turn] = await Promise.all([
        turnOf(tx, { ...visit, agent }, moment, keepGoing, settings),
        recordActivity(tx, visit.room.key, visit.agent, agent, words, settings.keepPrompts),
      ]);
      return { ...turn, isNew: visit.agent.state === null };
    })
  );
}
