import { select } from '../../core/messages/selecting.js';
import { toInteger } from '../../core/values.js';
import { follow, viewRoom } from '../../core/views/room-views.js';
import { type CommandFactory, choiceOf, command, noRoomAt, placeOf, type RoomOptions, roomOption } from '../command.js';
import { messagePrinter, note } from '../terminal.js';

interface Options extends RoomOptions {
  lines: number;
  follow?: boolean;
  json?: boolean;
}

export const tail: CommandFactory = (context) =>
  command('tail', "show the room's last messages", ['agent-messaging tail -f', 'agent-messaging tail -n 100 --json'])
    .addOption(roomOption())
    .option('-n, --lines <count>', 'how many messages', (value) => toInteger('-n', value, 0), 20)
    .option('-f, --follow', 'keep showing new messages')
    .option('--json', 'one JSON object a line')
    .action(async (options: Options) => {
      const show = messagePrinter(context(), options.json);
      const room = await viewRoom(context(), choiceOf(context(), options));
      let lastId = room?.lastId ?? 0;
      if (room) {
        const { messages } = await select(context().store, room.key, { from: 'newest' }, options.lines);
        await show(room.key, messages);
        lastId = messages.at(-1)?.id ?? lastId;
      } else {
        note(noRoomAt(placeOf(context(), options)));
      }
      if (!options.follow) return;
      for await (const batch of follow(context(), () => choiceOf(context(), options), {
        room: room?.key,
        id: lastId,
      }))
        await show(batch.room, batch.messages);
    });
