import { basename, dirname, join, relative, resolve } from 'node:path';
import { BadInput } from '../../base/errors.js';
import { absolutePath, isWithin, realPath } from '../../base/paths.js';
import { someNames, visible } from '../../base/text.js';
import { bytesOf, type Copy, REPLACED } from '../../core/guard/copies.js';
import {
  checkoutToRestoreIn,
  lastCopiesIn,
  lastCopyOf,
  type Restored,
  restoreCopies,
} from '../../core/guard/restoring.js';
import { toTime } from '../../core/values.js';
import { dayAndTime } from '../../render/time.js';
import { type CommandFactory, command, placeOf, type RoomOptions } from '../command.js';
import { print, printJson } from '../terminal.js';

interface Options extends RoomOptions {
  list?: boolean;
  agent?: string;
  before?: number;
  print?: boolean;
  json?: boolean;
}

const timeOf = ({ savedAt }: Copy): string => dayAndTime(savedAt);

function list(copies: Copy[], directory: string, json: boolean | undefined, all: number): void {
  const pathOf = ({ path }: Copy): string => relative(directory, path);
  if (json)
    printJson(
      copies.map((copy) => ({
        path: pathOf(copy),
        agent: copy.agent,
        timestamp: new Date(copy.savedAt).toISOString(),
        bytes: copy.bytes,
      })),
    );
  else if (copies.length === 0)
    print(
      all > 0
        ? `No copy matches. --list alone shows all ${all} of this checkout.`
        : 'There are no copies for this checkout.',
    );
  else print(...copies.map((copy) => `${timeOf(copy)}  ${copy.agent}  ${visible(pathOf(copy))}`));
}

function describe({ copy, outcome, others }: Restored, directory: string): string {
  const [path, whose] = [visible(relative(directory, copy.path)), `the copy by ${copy.agent} of ${timeOf(copy)}`];
  return [
    outcome === 'same' ? `${path} is already ${whose}.` : `Restored ${path} from ${whose}.`,
    ...(outcome === 'saved' ? [`What it replaced is saved: add --agent ${REPLACED} to get that back.`] : []),
    ...(others.length > 0 ? [`There is a different copy by ${someNames(others)}: add --agent ${others[0]}.`] : []),
  ].join(' ');
}

export const restore: CommandFactory = (context) =>
  command('restore', "put back the saved copies of agents' uncommitted work", [
    'agent-messaging restore --list',
    'agent-messaging restore src/login.ts',
    'agent-messaging restore --agent Hans',
    'agent-messaging restore --print src/login.ts | diff - src/login.ts',
  ])
    .argument('[file...]', 'the files to put back')
    .option('--list', 'show the last copies in this checkout')
    .option('--agent <name>', "only this agent's copies; with no file, all of them")
    .option('--before <time>', 'only copies from before this ISO 8601 time', (value) => toTime('--before', value))
    .option('--print', 'write the copy of one file to standard output, and change nothing')
    .option('--json', 'a JSON array, for --list')
    .action(async (given: string[], options: Options) => {
      const { settings } = context();
      const place = placeOf(context(), options);
      const { directory } = place;
      const files = given
        .map((name) => resolve(absolutePath(name, directory)))
        .map((path) => join(realPath(dirname(path)), basename(path)));
      const [first] = files;
      if (options.print) {
        if (first === undefined || files.length > 1) throw new BadInput('--print takes one file.', 'Name exactly one.');
        process.stdout.write(bytesOf(lastCopyOf(settings.home, first, options)));
        return;
      }
      const top = checkoutToRestoreIn(place, files);
      if (options.list) {
        const copies = lastCopiesIn(settings.home, top, options);
        return list(
          copies.filter(({ path }) => files.length === 0 || files.some((file) => isWithin(file, path))),
          directory,
          options.json,
          lastCopiesIn(settings.home, top, {}).length,
        );
      }
      if (options.json) throw new BadInput('--json goes only with --list.', 'Leave it out.');
      if (files.length === 0 && !options.agent)
        throw new BadInput('Nothing to restore was named.', 'Give files, or --agent NAME. --list shows the copies.');
      print(
        ...(await restoreCopies(settings, top, { ...options, files })).map((restored) => describe(restored, directory)),
      );
    });
