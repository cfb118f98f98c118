import { BadInput } from '../../base/errors.js';
import { quote } from '../../base/text.js';
import { pinJson } from '../../core/pins/archiving.js';
import { changePins } from '../../core/pins/pins.js';
import { toId } from '../../core/values.js';
import { viewPins, viewRoom } from '../../core/views/room-views.js';
import { describePinChange, listPins } from '../../render/pins.js';
import { asPerson, type CommandFactory, command, existingRoom, placeOf, type RoomOptions } from '../command.js';
import { print, printJson } from '../terminal.js';

/** `task` has actions, so people also type `pin list`, `pin add TEXT` and `pin remove P2`. None of those words is pinned. */
function textOf(words: string[]): string | undefined {
  const text = words.join(' ');
  const id = /^(?:remove|rm|delete|unpin) +(P?\d+)$/i.exec(text)?.[1];
  if (id)
    throw new BadInput(
      `That would pin the words ${quote(text)}.`,
      `To remove a pin: agent-messaging pin --remove ${id}`,
    );
  if (words.length === 0 || /^(list|ls)$/.test(text)) return undefined;
  return words.length === 2 && words[0] === 'add' && words[1]?.includes(' ') ? words[1] : text;
}

export const pin: CommandFactory = (context) =>
  command('pin', 'pin a decision for every agent, also later ones, or list the pins', [
    'agent-messaging pin "Money is stored in cents"',
    'agent-messaging pin --remove P2',
  ])
    .argument('[text...]', 'up to 300 characters')
    .option('--remove <id>', 'remove a pin, whoever made it')
    .option('--json', 'a JSON array of the pins')
    .action(async (words: string[], options: RoomOptions & { remove?: string; json?: boolean }) => {
      const text = textOf(words);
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
