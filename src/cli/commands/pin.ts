import { pinJson } from '../../core/pins/archiving.js';
import { changePins } from '../../core/pins/pins.js';
import { toId } from '../../core/values.js';
import { viewPins } from '../../core/views/plans.js';
import { viewRoom } from '../../core/views/watching.js';
import { describePinChange, listPins } from '../../render/pins.js';
import { asPerson, type CommandFactory, command, existingRoom, placeOf, type RoomOptions } from '../command.js';
import { print, printJson } from '../terminal.js';

export const pin: CommandFactory = (context) =>
  command('pin', 'pin a decision for every agent, also later ones, or list the pins', [
    'agent-messaging pin "Money is stored in cents"',
    'agent-messaging pin --remove P2',
  ])
    .argument('[text...]', 'up to 300 characters')
    .option('--remove <id>', 'remove a pin, whoever made it')
    .option('--json', 'a JSON array of the pins')
    .action(async (words: string[], options: RoomOptions & { remove?: string; json?: boolean }) => {
      const text = words.length > 0 ? words.join(' ') : undefined;
      const remove = options.remove === undefined ? undefined : toId('--remove', options.remove, 'P');
      if (remove !== undefined) await existingRoom(context(), options);
      if (text !== undefined || remove !== undefined) {
        const change = await changePins(asPerson(context(), options), { text, remove });
        if (!options.json) return print(...describePinChange(change));
      }
      const room = await viewRoom(context(), placeOf(context(), options));
      const pins = room ? await viewPins(context(), room) : [];
      if (options.json) printJson(pins.map(pinJson));
      else print(...listPins(pins));
    });
