import { Command, Option } from 'commander';
import { BadInput, Refusal } from '../base/errors.js';
import { visible } from '../base/text.js';
import type { Actor } from '../core/actor.js';
import type { Context } from '../core/config/context.js';
import { placeAt } from '../core/config/settings.js';
import { personAt } from '../core/connections/person.js';
import type { Place } from '../core/rooms/places.js';
import type { ChatRoom } from '../core/types.js';
import { type RoomChoice, viewRoom } from '../core/views/room-views.js';
import { note } from './terminal.js';

export type CommandFactory = (context: () => Context) => Command;

export interface RoomOptions {
  project?: string;
  room?: string;
}

/** An unset shell variable must not turn into the current project. */
function notEmpty(option: string): (value: string) => string {
  return (value) => {
    if (value.trim() === '') throw new BadInput(`${option} is empty.`, 'Give it a value, or leave it out.');
    return value;
  };
}

/** For an option that may be given several times. */
export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function command(
  name: string,
  summary: string,
  examples: string[],
  projectHelp = "the project's directory (default: the current one)",
): Command {
  return new Command(name)
    .description(summary)
    .option('--project <dir>', projectHelp, notEmpty('--project'))
    .addHelpText('after', `\nExamples:\n${examples.map((example) => `  ${example}`).join('\n')}`);
}

export function roomOption(): Option {
  return new Option('--room <id>', 'a room by the start of its id, as `rooms` shows it')
    .argParser(notEmpty('--room'))
    .conflicts('project');
}

export function placeOf({ settings }: Context, { project }: RoomOptions): Place {
  return placeAt(settings, project || settings.cwd, settings.cwd, '--project');
}

export function asPerson(context: Context, options: RoomOptions): Actor {
  return personAt(context, placeOf(context, options), note);
}

export function choiceOf(context: Context, options: RoomOptions): RoomChoice {
  return options.room || placeOf(context, options);
}

function noRoom({ path }: Place): Refusal {
  return new Refusal(
    'not-found',
    `${visible(path)} has no room yet.`,
    '`agent-messaging rooms` lists those that exist.',
  );
}

export function noRoomAt(place: Place): string {
  return noRoom(place).message;
}

export async function existingRoom(context: Context, options: RoomOptions): Promise<ChatRoom> {
  const room = await viewRoom(context, choiceOf(context, options));
  if (!room) throw noRoom(placeOf(context, options));
  return room;
}
