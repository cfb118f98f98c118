// From what the rules know to what the page is sent.

import type { Receipts } from '../core/messages/selecting.js';
import { pinId } from '../core/pins/pins.js';
import { messageCount } from '../core/rooms/rooms.js';
import { columnOf, type ListedTask } from '../core/tasks/board.js';
import { historyOf } from '../core/tasks/history.js';
import { versionOf } from '../core/tasks/holding.js';
import { taskId } from '../core/tasks/wording.js';
import type { Message } from '../core/types.js';
import { type Digest, doneIn } from '../core/views/digest.js';
import type { AllRooms, RoomView } from '../core/views/overview.js';
import type { ApiMessage } from './types/messages.js';
import type { Overview } from './types/overview.js';
import type { ApiAgent, ApiBoard, ApiDigest, ApiTask, RoomState } from './types/room.js';

export function apiMessage(message: Message, receipts: Receipts): ApiMessage {
  const { id, origin, sender, content, timestamp, type, metadata, to, replyTo, author } = message;
  const mail = receipts.get(id) ?? [];
  return {
    id,
    origin,
    sender,
    content: content.toWellFormed(),
    timestamp,
    type,
    metadata,
    to,
    replyTo,
    author,
    recipients: mail.map(({ name }) => name),
    unseenBy: mail.filter(({ seenAt }) => seenAt === null).map(({ name }) => name),
  };
}

export function overview({ rooms, needs, moreMail, mailUpTo, settingsProblem }: AllRooms): Overview {
  return {
    rooms: rooms.map((room) => ({
      key: room.key,
      path: room.path,
      activeAt: room.activeAt,
      messages: messageCount(room),
      agents: room.agents,
    })),
    needs,
    settingsProblem: settingsProblem ?? null,
    moreMail,
    mailUpTo,
  };
}

export function roomState({ room, agents, paused, questions, claims, pins, overlaps, unseen }: RoomView): RoomState {
  const waiting: RoomState['unseen'] = {};
  for (const { id, name } of unseen) waiting[id] = [...(waiting[id] ?? []), name];
  return {
    key: room.key,
    path: room.path,
    firstId: room.firstId,
    lastId: room.lastId,
    agents: agents.map(({ name, client, branch, directory, status, active, state, ...now }): ApiAgent => {
      const { condition, detail, since, doing, files, lastWords } = now;
      const asks = questions.filter((question) => question.waiting && question.asker === name);
      const activity = asks.length > 0 ? 'waiting' : paused.includes(name) ? 'paused' : (state ?? 'active');
      return {
        name,
        client,
        branch,
        directory,
        status,
        state: active ? activity : 'away',
        waitingOn: [...new Set(asks.flatMap(({ asked }) => asked))],
        condition,
        detail,
        since: since === null ? null : Date.parse(since),
        doing,
        files,
        lastWords,
      };
    }),
    claims: claims.map(({ pattern, label, holder, reason, since, line }) => ({
      pattern,
      label,
      holder,
      reason,
      since,
      line,
    })),
    pins: pins.map((pin) => ({ id: pinId(pin), text: pin.text, author: pin.author })),
    overlaps: overlaps.map(({ agents: between, sides, defaultBranch, path, conflict }) => ({
      agents: between,
      sides,
      defaultBranch,
      path,
      conflict,
    })),
    unseen: waiting,
  };
}

function apiTask(task: ListedTask): ApiTask {
  const { title, description, note, author, holder, holderIsAway, evidence } = task;
  return {
    id: taskId(task),
    version: versionOf(task),
    column: columnOf(task),
    title,
    description,
    note,
    author,
    holder,
    to: task.assignee,
    toIsAway: task.assigneeIsAway,
    holderIsAway,
    after: task.order.map(({ id, state }) => ({
      id: taskId({ id }),
      state: state === 'open' || state === 'taken' ? 'pending' : state,
    })),
    resources: task.labels,
    blocker: task.blocker ?? null,
    earlier: task.earlier?.name ?? null,
    evidence,
    history: [{ at: task.createdAt, by: author, what: 'added' }, ...historyOf(task)],
    since: task.finishedAt ?? task.takenAt ?? task.createdAt,
  };
}

export function board({ room, tasks }: RoomView): ApiBoard {
  return { key: room.key, tasks: tasks.map(apiTask) };
}

export function apiDigest(digest: Digest): ApiDigest {
  return { turns: digest.turns, done: doneIn(digest).map(apiTask) };
}
