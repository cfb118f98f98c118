// What needs the person. `status`, the dashboard's Needs you and its digest all show this one list.

import { groupBy } from '../../base/lists.js';
import { activityOf } from '../../store/activity.js';
import type { Agent } from '../../store/agents.js';
import type { Message } from '../../store/history/message.js';
import { findMessages, PERSON, unseenMailOf } from '../../store/mail.js';
import { getMember, presentEverywhere } from '../../store/members.js';
import { getRoom } from '../../store/rooms.js';
import type { Transactions, Tx } from '../../store/store.js';
import { roomsWithOpenTasks } from '../../store/tasks.js';
import { hindranceOf } from '../agents/activity.js';
import { isPaused, reachOf } from '../agents/wakes.js';
import { type Settings, seesWords, type Viewer } from '../config/settings.js';
import { listBoard, readBoard, whyItWaits } from '../tasks/board.js';
import { taskId } from '../tasks/wording.js';
import { type Endangered, type Need, needsOfKind } from './need.js';
import { byWorktrees, listedConflicts } from './overlaps.js';
import { questionsIn } from './questions.js';

const MOST_MAIL = 100;

export interface Needs {
  /** Mail comes last, the newest first. */
  needs: Need[];
  /** That mail in full. */
  mail: Message[];
  /** How much older mail is left out. */
  moreMail: number;
  /** By room, the number of the newest mail. */
  mailUpTo: Record<string, number>;
}

type InScope = (one: { room: number }) => boolean;

async function mailIn(tx: Tx, inScope: InScope): Promise<Needs> {
  const unseen = (await unseenMailOf(tx, PERSON)).filter(inScope);
  const lists = await Promise.all(
    [...groupBy(unseen, ({ room }) => room)].map(async ([room, some]) => {
      const ids = some.slice(-MOST_MAIL).map(({ id }) => id);
      const [messages, questions] = await Promise.all([findMessages(tx, room, ids), questionsIn(tx, room)]);
      return messages.map((message) => {
        const { id, sender, content, timestamp } = message;
        const waiting = questions.some((question) => question.id === id && question.waiting);
        return { message, need: { kind: 'mail' as const, room, id, sender, content, timestamp, waiting } };
      });
    }),
  );
  const newest = lists
    .flat()
    .sort(({ need: a }, { need: b }) => b.timestamp - a.timestamp || b.id - a.id)
    .slice(0, MOST_MAIL);
  return {
    needs: newest.map(({ need }) => need),
    mail: newest.map(({ message }) => message),
    moreMail: unseen.length - newest.length,
    mailUpTo: Object.fromEntries(unseen.map(({ room, id }) => [room, id])),
  };
}

async function stuckAgent(tx: Tx, agent: Agent & { room: number }, showsWords: boolean, viewer: Viewer): Promise<Need> {
  const { room, key, name, client } = agent;
  const [member, activity] = await Promise.all([getMember(tx, room, key), activityOf(tx, room, key)]);
  // A message from the person lifts the wake limit, and overrides their own stop.
  const wakeable = reachOf({ ...agent, wakes: 0, interruption: null }) !== 'idle';
  const common = { room, agent: name, client, directory: member?.directory ?? agent.directory, wakeable };
  const kind = agent.trouble;
  const { detail = null, since = null } = hindranceOf(agent, activity, tx.now, showsWords, viewer) ?? {};
  return kind ? { ...common, kind, detail, since } : { ...common, kind: 'paused' };
}

async function conflictsIn(tx: Tx, inScope: InScope): Promise<Need[]> {
  const conflicts = byWorktrees((await listedConflicts(tx)).filter(inScope));
  return [...groupBy(conflicts, ({ pair }) => pair).values()].map((files) => {
    const [{ room, agents, sides, defaultBranch }] = files;
    return { kind: 'conflict', room, agents, sides, defaultBranch, paths: files.map(({ path }) => path) };
  });
}

/** For one room, or all. `work` is what is in danger, for which git must be asked first. */
export async function findNeeds(
  { store, settings }: { store: Transactions; settings: Settings },
  viewer: Viewer,
  work: Endangered[],
  only?: number,
): Promise<Needs> {
  const inScope: InScope = ({ room }) => (only ?? room) === room;
  const showsWords = seesWords(viewer, settings);
  const [agents, boards, conflicts, mail] = await store.read((tx) =>
    Promise.all([
      presentEverywhere(tx).then((present) =>
        Promise.all(
          present
            .filter((one) => inScope(one) && one.room === one.ownRoom && (one.trouble || isPaused(one)))
            .map((one) => stuckAgent(tx, one, showsWords, viewer)),
        ),
      ),
      roomsWithOpenTasks(tx).then((rooms) =>
        Promise.all(rooms.filter(inScope).map(async ({ room }) => readBoard(tx, await getRoom(tx, room)))),
      ),
      conflictsIn(tx, inScope),
      mailIn(tx, inScope),
    ]),
  );
  const listed = (await Promise.all(boards.map((board) => listBoard(board)))).flat();
  const waiting = listed.flatMap((task) => {
    const why = whyItWaits(task);
    return why === undefined ? [] : { ...task, why };
  });
  const tasks = waiting.map(
    ({ room, id, title, why }): Need => ({ kind: 'task', room, id: taskId({ id }), title, why }),
  );
  // A task for the person stands for the mail that offered it.
  const letters = needsOfKind(mail.needs, 'mail').filter(
    ({ room, id }) => !waiting.some((task) => task.room === room && task.offerId === id),
  );
  const files = work
    .filter(inScope)
    .map((need) => (need.kind === 'left' && !showsWords ? { ...need, lastWords: null } : need));
  return { ...mail, needs: [...agents, ...tasks, ...files, ...conflicts, ...letters] };
}
