import { whereIs } from '../../core/connection.js';
import { matcher } from '../../core/messages/searching.js';
import { findMatches, type SearchResult } from '../../core/messages/selecting.js';
import { describePage, NOTHING } from '../../render/history.js';
import { bodyBudget } from '../../render/listing.js';
import { count, messageId, required, text } from '../parameters.js';
import { defineTool } from '../tool.js';

export const searchMessages = defineTool({
  name: 'search_messages',
  description: 'Find what was said earlier about a file, task or decision.',
  effect: 'read',
  parameters: {
    query: required(text('Words that must all occur, in any case. No operators.')),
    from: text('Only this sender.'),
    count: count('Default 20.'),
    before: messageId('Page back from this id.'),
  },
  async run(args, { connection, client }) {
    const matches = matcher(args);
    const { room } = await whereIs(connection, args.project_path);
    const found: SearchResult =
      room === undefined
        ? NOTHING
        : await findMatches(connection.context.store, room, args.before, args.count ?? 20, matches);
    const { lines } = describePage('Found', found, 'newest', bodyBudget(client));
    return { room, lines: found.warning ? [...lines, `Warning: ${found.warning}`] : lines };
  },
});
