import { visible } from '../../base/text.js';
import { freeClaims } from '../../core/connections/person.js';
import { type CommandFactory, command, placeOf, type RoomOptions } from '../command.js';
import { print } from '../terminal.js';

export const release: CommandFactory = (context) =>
  command('release', 'free a claim, whoever holds it, and tell the holder', [
    'agent-messaging release src/types.ts',
    "agent-messaging release task:login 'src/**/*.css'",
  ])
    .argument('<resource...>', 'a claim as `who` shows it, or anything that it stands in the way of')
    .action(async (resources: string[], options: RoomOptions) => {
      const { freed, kept } = await freeClaims(context(), placeOf(context(), options), resources);
      print(
        ...freed.map(({ label, stored }) => `Released ${visible(label)}, which ${stored.holder} held.`),
        ...kept.map(({ label, stored }) => `${stored.holder} still holds ${visible(label)}, which covers some of it.`),
      );
    });
