import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { explain, Refusal, StoreFailure } from '../../base/errors.js';
import { figure, visible } from '../../base/text.js';
import { readRoomFile } from '../../core/archive/room-file.js';
import type { Context } from '../../core/config/context.js';
import { placeAt } from '../../core/config/settings.js';
import { MARKER_FILE, type Place } from '../../core/rooms/places.js';
import { importRoomFile } from '../../core/upkeep/archiving.js';
import { andPlans } from '../../render/tasks.js';
import { type CommandFactory, command, placeOf, type RoomOptions } from '../command.js';
import { note, print } from '../terminal.js';

const LONG_IMPORT = 5000;

function filesAt(path: string): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  // Names that start with ._ are what macOS leaves beside a file on a foreign disk.
  const names = readdirSync(path).filter(
    (name) => /\.json(\.gz)?$/i.test(name) && !name.startsWith('._') && name !== MARKER_FILE,
  );
  if (names.length === 0)
    throw new Refusal(
      'bad-file',
      `${visible(path)} holds no .json or .json.gz file.`,
      'Name the folder that does, usually data/.',
    );
  return names.sort().map((name) => join(path, name));
}

function showProgress(done: number, total: number): void {
  if (total < LONG_IMPORT) return;
  const line = `Importing: ${figure(done)} of ${figure(total)} messages`;
  process.stderr.write(process.stderr.isTTY ? `${line}\r` : `${line}\n`);
}

async function importOne(context: Context, path: string, target: Place | undefined): Promise<void> {
  const file = await readRoomFile(path);
  if (!target && file.projectPath === undefined)
    throw new Refusal(
      'bad-file',
      `Cannot import ${visible(path)}: it has no "projectPath".`,
      'Name the room with --project.',
    );
  const place =
    target ??
    placeAt(context.settings, file.projectPath ?? '', context.settings.cwd, `"projectPath" in ${visible(path)}`);
  const { messages: added, tasks, pins } = await importRoomFile(context, file, place, showProgress);
  if (process.stderr.isTTY) process.stderr.clearLine(0);
  const skipped = file.messages.length - added;
  print(
    visible(`Imported ${figure(added)} message(s) from ${path} into ${place.path}`) +
      (skipped > 0 ? ` (${figure(skipped)} were not new)` : '') +
      andPlans(tasks, pins) +
      (place.onDisk ? '' : '\nThat path is not on disk. To import into another project, add --project.'),
  );
}

/** One bad file does not keep the others out. */
async function orReport(work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (error instanceof StoreFailure) throw error;
    note(`error: ${explain(error)}`);
    process.exitCode = 1;
  }
}

export const importCommand: CommandFactory = (context) =>
  command(
    'import',
    'add the messages, tasks and pins of room files',
    ['agent-messaging import ~/mcp_agent_messenging/data', 'agent-messaging import backup.json.gz --project ~/shop'],
    'import into this project (default: the one that each file names)',
  )
    .argument('<path...>', 'room files (.json or .json.gz), or folders of them')
    .action(async (paths: string[], options: RoomOptions) => {
      const target = options.project ? placeOf(context(), options) : undefined;
      for (const path of paths) {
        await orReport(async () => {
          for (const file of filesAt(path)) await orReport(() => importOne(context(), file, target));
        });
      }
    });
