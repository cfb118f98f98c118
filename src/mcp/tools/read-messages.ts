import { BadInput, Refusal } from '../../base/errors.js';
import { head } from '../../base/text.js';
import { whereIs } from '../../core/connection.js';
import { LIMITS } from '../../core/limits.js';
import { wholeText } from '../../core/mail/parts.js';
import { readThread, receiptsFor, select, selectConversation } from '../../core/messages/selecting.js';
import type { Message } from '../../core/types.js';
import { describeConversation, describePage, describeThread, NOTHING } from '../../render/history.js';
import { receiptStyle } from '../../render/inbox.js';
import { bodyBudget, type Listing } from '../../render/listing.js';
import type { MessageStyle } from '../../render/message.js';
import { count, messageId, position, seconds, time } from '../parameters.js';
import { defineTool, type Reply } from '../tool.js';

const USUAL_COUNT = 10;

/** An offset within a character goes back to that character's start. */
function startAt(message: Message, offset: number): number {
  const text = wholeText(message);
  if (offset > 0 && offset >= text.length)
    throw new BadInput(
      `offset is ${offset}, and message #${message.id} has only ${text.length} characters.`,
      'Leave it out to read from the start.',
      { argument: 'offset' },
    );
  return head(text, offset).length;
}

export const readMessages = defineTool({
  name: 'read_messages',
  description: "Read the room's latest messages. Filters combine.",
  effect: 'read',
  parameters: {
    count: count('Default 10, or 100 with a time filter.'),
    since_timestamp: time('Only after this ISO 8601 time.'),
    last_seconds: seconds('Only the last N seconds.'),
    before: messageId('Page back from this id.'),
    after: messageId('Page forward from this id.'),
    id: messageId('Instead: one message, with its replies.'),
    offset: position('With id: go on from here.'),
  },
  async run(args, { connection, client, subagent }) {
    const budget = bodyBudget(client);
    const { store } = connection.context;
    const { room, now } = await whereIs(connection, args.project_path);
    async function reply(messages: Message[], describe: (style: MessageStyle) => Listing): Promise<Reply> {
      const { lines, shown } = describe(
        receiptStyle(room === undefined ? new Map() : await receiptsFor(store, room, messages), connection.agent),
      );
      return { room, lines, shown: subagent ? undefined : shown };
    }

    if (args.id !== undefined) {
      if (room === undefined)
        throw new Refusal(
          'not-found',
          `id: there is no message #${args.id}, because that project has no room.`,
          'Check project_path.',
          { argument: 'id' },
        );
      const thread = await readThread(store, room, args.id, args.count ?? LIMITS.count);
      const start = startAt(thread.message, args.offset ?? 0);
      return reply([thread.message, ...thread.replies.messages], (style) =>
        describeThread(thread, start, budget, style),
      );
    }

    const { project_path: _path, offset, ...filters } = args;
    if (offset)
      throw new BadInput('offset is a place in one message.', 'Give its id too, or page with before or after.', {
        argument: 'offset',
      });
    if (room !== undefined && Object.keys(filters).length === 0) {
      const conversation = await selectConversation(store, room, USUAL_COUNT);
      return reply(conversation.messages, (style) => describeConversation(conversation, budget, style));
    }

    const bounds = [args.since_timestamp, args.last_seconds === undefined ? undefined : now - args.last_seconds * 1000];
    const times = bounds.filter((bound) => bound !== undefined);
    const since = times.length > 0 ? Math.max(Number.MIN_SAFE_INTEGER, ...times.map(Math.floor)) : undefined;
    const from = args.after === undefined ? 'newest' : 'oldest';
    const wanted = args.count ?? (since === undefined ? USUAL_COUNT : LIMITS.count);
    const selection =
      room === undefined
        ? NOTHING
        : await select(store, room, { after: args.after, before: args.before, since, from }, wanted);
    return reply(selection.messages, (style) => describePage('Last', selection, from, budget, style));
  },
});
