import { matcher } from '../../core/messages/searching.js';
import { findMatches } from '../../core/messages/selecting.js';
import { toInteger, toMessageId } from '../../core/values.js';
import { viewRoom } from '../../core/views/room-views.js';
import { type CommandFactory, choiceOf, command, noRoomAt, placeOf, type RoomOptions, roomOption } from '../command.js';
import { messagePrinter, note } from '../terminal.js';

interface Options extends RoomOptions {
  from?: string;
  count: number;
  before?: number;
  json?: boolean;
}

export const search: CommandFactory = (context) =>
  command('search', 'find the messages that hold every word', [
    'agent-messaging search login page',
    'agent-messaging search src/a.ts --from Hans --json',
  ])
    .argument('<query...>', 'plain words, in any case')
    .addOption(roomOption())
    .option('--from <name>', 'only this sender')
    .option('-n, --count <count>', 'how many of the newest matches', (value) => toInteger('-n', value, 1), 20)
    .option('--before <id>', 'only before this message', (value) => toMessageId('--before', value))
    .option('--json', 'one JSON object a line')
    .action(async (words: string[], options: Options) => {
      const matches = matcher({ query: words.join(' '), from: options.from });
      const room = await viewRoom(context(), choiceOf(context(), options));
      if (!room) return note(noRoomAt(placeOf(context(), options)));
      const { messages, more, warning } = await findMatches(
        context().store,
        room.key,
        options.before,
        options.count,
        matches,
      );
      await messagePrinter(context(), options.json)(room.key, messages);
      if (warning) note(`Warning: ${warning}`);
      else if (messages.length === 0) note('No message matches.');
      if (more) note(`For earlier matches, add --before ${messages[0]?.id}.`);
    });
