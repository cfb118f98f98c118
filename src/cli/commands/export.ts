import { existsSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { BadInput, Refusal } from '../../base/errors.js';
import { replaceFile } from '../../base/replace-file.js';
import { figure, quote, someNames, visible } from '../../base/text.js';
import { whoHasUnseenMail } from '../../core/archive/exporting.js';
import { exportRoom } from '../../core/upkeep/archiving.js';
import { describeLoss } from '../../core/upkeep/health.js';
import { andPlans } from '../../render/tasks.js';
import { type CommandFactory, command, existingRoom, type RoomOptions, roomOption } from '../command.js';
import { escapeControls, note, print } from '../terminal.js';

export const exportCommand: CommandFactory = (context) =>
  command('export', "write the room's history, tasks and pins to a room file", [
    'agent-messaging export backup.json.gz',
    'agent-messaging export -',
  ])
    .argument('<file>', 'a name that ends in .json.gz or .json, or - for JSON on standard output')
    .addOption(roomOption())
    .action(async (file: string, options: RoomOptions) => {
      if (!/^-$|\.json(\.gz)?$/i.test(file)) {
        throw new BadInput(
          `The extension of ${quote(file)} names no format.`,
          'End it in .json.gz or .json, or give - for standard output.',
        );
      }
      const chosen = await existingRoom(context(), options);
      const { file: room, lost } = await exportRoom(context(), chosen);
      const damage = lost.length > 0 && `The store is damaged: ${describeLoss(lost)}`;
      if (damage && file !== '-' && existsSync(file))
        throw new Refusal(
          'store-damaged',
          `${damage}, so ${visible(file)} was not replaced.`,
          'Give a new name to save the rest.',
        );
      const json = JSON.stringify(room, null, 2);
      if (file === '-') print(escapeControls(json));
      else {
        replaceFile(file, /\.gz$/i.test(file) ? gzipSync(json) : `${json}\n`, { flush: true });
        print(
          `Exported ${figure(room.messages.length)} message(s) to ${visible(file)}${andPlans(room.tasks?.length, room.pins?.length)}`,
        );
      }
      if (damage)
        throw new Refusal(
          'store-damaged',
          `${damage}.`,
          'The rest was exported. `agent-messaging doctor` says how to recover.',
        );
      const waiting = await whoHasUnseenMail(context(), chosen);
      if (waiting.length > 0)
        note(
          `warning: There is unseen mail for ${someNames(waiting)}. An import makes nothing unseen, so that mail is delivered only from this store.`,
        );
    });
