import { visible } from '../../base/text.js';
import { initRoom } from '../../core/upkeep/init.js';
import { type CommandFactory, command, placeOf, type RoomOptions } from '../command.js';
import { print } from '../terminal.js';

export const init: CommandFactory = (context) =>
  command('init', 'make this directory and all below it one room', [
    'agent-messaging init',
    'agent-messaging init --project ~/shop',
  ]).action(async (options: RoomOptions) => {
    const { marker, written, remarks } = await initRoom(context(), placeOf(context(), options));
    print(
      written
        ? `Wrote ${visible(marker)}. This directory and all below it are now one room. Commit the file to share the room with other clones.`
        : `${visible(marker)} already makes this directory one room.`,
      ...remarks,
    );
  });
