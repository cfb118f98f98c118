import { createInterface } from 'node:readline';
import { Refusal } from '../../base/errors.js';
import { figure, visible } from '../../base/text.js';
import { messageCount } from '../../core/rooms/rooms.js';
import { forgetRoom } from '../../core/upkeep/housekeeping.js';
import { viewPins, viewTasks } from '../../core/views/room-views.js';
import { andPlans } from '../../render/tasks.js';
import { type CommandFactory, command, existingRoom, type RoomOptions, roomOption } from '../command.js';
import { note, print } from '../terminal.js';

async function confirm(question: string): Promise<boolean> {
  process.stderr.write(`${question} [y/N] `);
  for await (const answer of createInterface({ input: process.stdin })) {
    process.stdin.destroy();
    return /^y(es)?$/i.test(answer.trim());
  }
  note('');
  return false;
}

export const forget: CommandFactory = (context) =>
  command('forget', "delete the room's history, tasks and pins", [
    'agent-messaging forget',
    'agent-messaging forget --project ~/shop --yes',
  ])
    .addOption(roomOption())
    .option('-y, --yes', 'do not ask')
    .action(async (options: RoomOptions & { yes?: boolean }) => {
      const room = await existingRoom(context(), options);
      const path = visible(room.path);
      const plans = andPlans((await viewTasks(context(), room)).length, (await viewPins(context(), room)).length);
      if (
        !options.yes &&
        !(await confirm(`Delete the ${figure(messageCount(room))} message(s) of ${path} for good${plans}?`))
      ) {
        throw new Refusal('declined', 'Nothing was deleted.', 'Answer y, or add --yes.');
      }
      print(`Deleted ${figure(await forgetRoom(context(), room.key))} message(s) of ${path}${plans}`);
    });
