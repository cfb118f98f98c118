// Who waits for the person, in all rooms.

import { groupBy } from '../../base/lists.js';
import { activityOf } from '../../store/activity.js';
import type { Agent } from '../../store/agents.js';
import { findMessages, PERSON, unseenMailOf } from '../../store/mail.js';
import { getMember } from '../../store/members.js';
import type { Tx } from '../../store/store.js';
import { hindranceOf } from '../agents/activity.js';
import { isPaused, reachOf } from '../agents/wakes.js';
import type { Settings } from '../config/settings.js';
import { questionsIn } from './questions.js';

const MOST_MAIL = 100;

export interface PersonsMail {
  /** The newest that has no answer, the newest first. `waiting`: its sender is in a call that waits for one. */
  mail: { room: number; id: number; sender: string; content: string; timestamp: number; waiting: boolean }[];
  moreMail: number;
  /** By room, the number of the newest. */
  mailUpTo: Map<number, number>;
}

export async function personsMail(tx: Tx): Promise<PersonsMail> {
  const unseen = await unseenMailOf(tx, PERSON);
  const byRoom = [...groupBy(unseen, ({ room }) => room)].map(([room, some]) => ({
    room,
    ids: some.slice(-MOST_MAIL).map(({ id }) => id),
  }));
  const lists = await Promise.all(
    byRoom.map(async ({ room, ids }) => {
      const [messages, questions] = await Promise.all([findMessages(tx, room, ids), questionsIn(tx, room)]);
      return messages.map(({ id, sender, content, timestamp }) => {
        const waiting = questions.some((question) => question.id === id && question.waiting);
        return { room, id, sender, content, timestamp, waiting };
      });
    }),
  );
  const mail = lists
    .flat()
    .sort((a, b) => b.timestamp - a.timestamp || b.id - a.id)
    .slice(0, MOST_MAIL);
  return {
    mail,
    moreMail: unseen.length - mail.length,
    mailUpTo: new Map(byRoom.map(({ room, ids }) => [room, Math.max(...ids)])),
  };
}

export type Stuck = { room: number; agent: string; client: string; directory: string; wakeable: boolean } & (
  | { kind: 'paused' }
  | { kind: 'blocked' | 'failed'; detail: string | null; since: number | null }
);

export function stuckAmong(tx: Tx, present: (Agent & { room: number })[], { keepPrompts }: Settings): Promise<Stuck[]> {
  const stuck = present.filter((agent) => agent.room === agent.ownRoom && (agent.trouble || isPaused(agent)));
  return Promise.all(
    stuck.map(async (agent): Promise<Stuck> => {
      const { room, key, name, client } = agent;
      const [member, activity] = await Promise.all([getMember(tx, room, key), activityOf(tx, room, key)]);
      // A message from the person lifts the wake limit, and overrides their own stop.
      const wakeable = reachOf({ ...agent, wakes: 0, interruption: null }) !== 'idle';
      const common = { room, agent: name, client, directory: member?.directory ?? agent.directory, wakeable };
      const kind = agent.trouble;
      const { detail = null, since = null } = hindranceOf(agent, activity, tx.now, keepPrompts, 'person') ?? {};
      return kind ? { ...common, kind, detail, since } : { ...common, kind: 'paused' };
    }),
  );
}
