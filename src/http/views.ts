// From what the rules know to what the page is sent.
import { groupBy } from '../base/lists.js';
import type { Receipts } from '../core/messages/receipts.js';
import { messageCount } from '../core/rooms/rooms.js';
import type { Message } from '../core/types.js';
import type { AllRooms, RoomView } from '../core/views/overview.js';
import type { ApiAgent, ApiMessage, Need, Overview, RoomState } from './api-types.js';

export function apiMessage(message: Message, receipts: Receipts): ApiMessage {
  const { id, origin, sender, content, timestamp, type, metadata, to, replyTo, author } = message;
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
    recipients: (receipts.get(id) ?? []).map(({ name }) => name),
  };
}

export function overview({ rooms, mail, paused, conflicts }: AllRooms): Overview {
  const pairs = [...groupBy(conflicts, ({ pair }) => pair).values()].map((files): Need => {
    const [{ room, agents, sides, defaultBranch }] = files;
    return { kind: 'conflict', room, agents, sides, defaultBranch, paths: files.map(({ path }) => path) };
  });
  return {
    rooms: rooms.map((room) => ({
      key: room.key,
      path: room.path,
      activeAt: room.activeAt,
      messages: messageCount(room),
      agents: room.agents,
    })),
    needs: [
      ...mail.map((one): Need => ({ kind: 'mail', ...one })),
      ...paused.map((one): Need => ({ kind: 'paused', ...one })),
      ...pairs,
    ],
  };
}

export function roomState({ room, agents, paused, questions, claims, overlaps, unseen }: RoomView): RoomState {
  const waiting: RoomState['unseen'] = {};
  for (const { id, name } of unseen) waiting[id] = [...(waiting[id] ?? []), name];
  return {
    key: room.key,
    path: room.path,
    firstId: room.firstId,
    lastId: room.lastId,
    agents: agents.map(({ name, client, branch, directory, status, active, state }): ApiAgent => {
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
      };
    }),
    claims: claims.map(({ pattern, label, holder, reason, since }) => ({ pattern, label, holder, reason, since })),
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
