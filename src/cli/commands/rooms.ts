import { isoTime } from '../../base/clock.js';
import { figure, someNames, visible } from '../../base/text.js';
import { shortId } from '../../core/rooms/rooms.js';
import { initRoom } from '../../core/upkeep/init.js';
import { listRooms, type RoomSummary } from '../../core/views/room-list.js';
import { viewRoom } from '../../core/views/room-views.js';
import { dayAndTime } from '../../render/time.js';
import { type CommandFactory, command, noRoomAt, placeOf, type RoomOptions } from '../command.js';
import { print, printJson } from '../terminal.js';

function describeRoom(room: RoomSummary): string {
  const last = dayAndTime(room.activeAt);
  const agents = room.agents.length > 0 ? `; active: ${someNames(room.agents)}` : '';
  return `${shortId(room)}  ${visible(room.path)}\n    ${figure(room.messages)} message(s), last at ${last}${agents}`;
}

export const rooms: CommandFactory = (context) =>
  command(
    'rooms',
    'list all rooms, by recent activity',
    ['agent-messaging rooms', 'agent-messaging rooms --json'],
    "only this project's room",
  )
    .option('--json', 'a JSON array')
    .action(async (options: RoomOptions & { json?: boolean }) => {
      const only = options.project ? await viewRoom(context(), placeOf(context(), options)) : undefined;
      const list = (await listRooms(context())).filter(({ id }) => !options.project || id === only?.id);
      if (options.json) printJson(list.map(({ activeAt, ...room }) => ({ ...room, lastActivity: isoTime(activeAt) })));
      else if (options.project && !only) print(noRoomAt(placeOf(context(), options)));
      else if (list.length === 0)
        print('No rooms yet. A room appears when an agent first calls a tool, or when you send a message.');
      else print(...list.map(describeRoom));
    });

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
