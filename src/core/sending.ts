import { BadInput } from '../base/errors.js';
import { quote } from '../base/text.js';
import { allAgents } from '../store/agents.js';
import type { Message, MessageType, NewMessage } from '../store/message.js';
import type { Tx } from '../store/store.js';
import type { AgentConnection, Visit } from './connection.js';
import type { Context } from './context.js';
import { enterRoom, prepareEntrance } from './entrance.js';
import { checkMessage } from './limits.js';
import { findByName, HUMAN, isGivenName, nameProblem } from './names.js';
import type { Place } from './places.js';
import { post } from './posting.js';
import { lookAround } from './presence.js';
import { settleRetention } from './retention.js';
import { findSplit, type Split } from './roster.js';
import type { Settings } from './settings.js';

export interface Draft {
  content: string;
  type?: MessageType | undefined;
  metadata?: Record<string, unknown> | undefined;
}

export interface Sent {
  room: number;
  message: Message;
  /** The other agents that are active in the room. */
  audience: string[];
  /** Given when nobody is there to read it, but others work in the same repository. */
  split: Split | undefined;
}

type Sender = Pick<NewMessage, 'origin' | 'agent' | 'sender' | 'author'>;

async function send(
  tx: Tx,
  { room, place, present }: Omit<Visit, 'agent'>,
  sender: Sender,
  draft: Draft,
  settings: Settings,
): Promise<Sent> {
  const { content, type = 'text', metadata } = draft;
  await settleRetention(tx, room, present, settings.retention);
  const message = await post(tx, room.key, { ...sender, type, timestamp: tx.now, content, metadata });
  const audience = present.filter(({ key }) => key !== sender.agent).map(({ name }) => name);
  return {
    room: room.key,
    message,
    audience,
    split: audience.length === 0 ? await findSplit(tx, place, present) : undefined,
  };
}

export function sendAsAgent(connection: AgentConnection, projectPath: string | undefined, draft: Draft): Promise<Sent> {
  checkMessage(draft.content, draft.metadata);
  return connection.visit(projectPath, (tx, visit) => {
    const sender: Sender = { origin: 'agent', agent: visit.agent.key, sender: visit.agent.name };
    return send(tx, visit, sender, draft, connection.context.settings);
  });
}

async function scriptSender(tx: Tx, name: string): Promise<Sender> {
  const isAgents = isGivenName(name) || findByName(await allAgents(tx), name) !== undefined;
  const problem = nameProblem(name) ?? (isAgents ? `${quote(name)} is an agent's name` : undefined);
  if (problem) throw new BadInput(`--as: ${problem}. Choose a name for the script, such as "ci".`);
  return { origin: 'script', sender: name };
}

/** Sends as Human, or under the name of a script. */
export async function sendAsPerson(
  context: Context,
  place: Place,
  draft: Draft,
  script?: string,
): Promise<Sent & { remarks: string[] }> {
  checkMessage(draft.content, draft.metadata);
  const { store, settings } = context;
  const entrance = await prepareEntrance(context, place);
  return store.write(async (tx) => {
    const sender: Sender =
      script === undefined
        ? { origin: 'human', sender: HUMAN, author: settings.login }
        : await scriptSender(tx, script.normalize());
    const remarks: string[] = [];
    const room = await enterRoom(tx, entrance, settings, remarks);
    const present = await lookAround(tx, room.key);
    return { ...(await send(tx, { room, place, present }, sender, draft, settings)), remarks };
  });
}
