import { join, relative } from 'node:path';
import { isoTime } from '../../base/clock.js';
import { BadInput, Refusal } from '../../base/errors.js';
import { someLabels } from '../../base/lists.js';
import { fileNamed, isWithin } from '../../base/paths.js';
import { someNames, visible } from '../../base/text.js';
import { ownCommand, type Settings } from '../../core/config/settings.js';
import { troublesOf } from '../../core/guard/looks.js';
import {
  checkoutToRestoreIn,
  REPLACED,
  type Restored,
  removedWorktrees,
  Shelf,
  type Wish,
} from '../../core/guard/shelf.js';
import { carryOldCopies } from '../../core/guard/upgrading.js';
import { toInteger, toTime } from '../../core/values.js';
import { dayAndTime } from '../../render/time.js';
import { type CommandFactory, command, placeOf, type RoomOptions } from '../command.js';
import { note, print, printJson } from '../terminal.js';

interface Options extends RoomOptions, Wish {
  list?: boolean;
  dismiss?: number;
  print?: boolean;
  json?: boolean;
}

const MOST_NAMED = 20;
const HOW = {
  lost: 'was removed',
  rejected: 'was rejected',
  doubted: 'was discarded',
  discarded: 'was discarded',
  dismissed: 'was removed (dismissed)',
};

type Spell = (shelf: Shelf, path: string) => string;

function list(shelves: Shelf[], files: string[], options: Options, spell: Spell): void {
  const isWanted = (shelf: Shelf, path: string): boolean =>
    files.length === 0 || files.some((file) => isWithin(file, join(shelf.top, path)));
  const copies = shelves.flatMap((shelf) =>
    shelf
      .lastCopies(options)
      .flatMap((copy) => (isWanted(shelf, copy.path) ? { ...copy, path: spell(shelf, copy.path) } : [])),
  );
  if (options.json) {
    printJson(
      copies.map(({ path, author, at, size }) => ({
        path,
        agent: author,
        timestamp: isoTime(at),
        bytes: size,
      })),
    );
    return;
  }
  const losses = shelves.flatMap((shelf) =>
    shelf.losses(options, true).flatMap(({ number, owner, fate, at, paths }) => {
      const named = paths.filter((path) => isWanted(shelf, path)).map((path) => spell(shelf, path));
      const how = HOW[fate as keyof typeof HOW];
      return named.length > 0
        ? `Loss ${number}: work of ${visible(owner)} ${how} at ${dayAndTime(at)}: ${someLabels(named, 8)}`
        : [];
    }),
  );
  const all = shelves.flatMap((shelf) => shelf.lastCopies({})).length;
  if (copies.length + losses.length > 0)
    print(...losses, ...copies.map(({ at, author, path }) => `${dayAndTime(at)}  ${author}  ${visible(path)}`));
  else
    print(
      all > 0
        ? `No copy matches. --list alone shows all ${all} of this checkout.`
        : 'There are no copies for this checkout.',
    );
}

function describe({ copy, outcome, others }: Restored, path: string): string {
  const whose = `the copy by ${copy.author} of ${dayAndTime(copy.at)}`;
  return [
    outcome === 'same' ? `${visible(path)} is already ${whose}.` : `Restored ${visible(path)} from ${whose}.`,
    ...(outcome === 'saved' ? [`What it replaced is saved: add --agent ${REPLACED} to get that back.`] : []),
    ...(others.length > 0 ? [`There is a different copy by ${someNames(others)}: add --agent ${others[0]}.`] : []),
  ].join(' ');
}

async function mend(settings: Settings, shelf: Shelf, options: Options, paths: string[], spell: Spell): Promise<void> {
  const outcomes = await shelf.mend(options, paths);
  const restored = [
    ...new Set(outcomes.flatMap(({ path, result }) => (result === 'restored' ? spell(shelf, path) : []))),
  ];
  const skipped = outcomes.flatMap((outcome) => (outcome.result === 'skipped' ? outcome : []));
  if (restored.length > 0) print(`Restored the lost work in ${someLabels(restored, MOST_NAMED)}.`);
  else if (skipped.length === 0) print('That work is back already. Nothing was changed.');
  if (skipped.length === 0) return;
  const lines = skipped.slice(0, MOST_NAMED).map(({ path, why, loss }) => {
    const see = ownCommand(settings, ['restore', '--loss', String(loss), '--print', join(shelf.top, path)]);
    return `${visible(`${spell(shelf, path)} ${why}`)}.${why.includes('no copy') ? '' : ` To see it as it was: ${see}`}`;
  });
  const more = skipped.length > MOST_NAMED ? [`And ${skipped.length - MOST_NAMED} more.`] : [];
  throw new Refusal('conflict', [`${skipped.length} file(s) were left as they are.`, ...lines, ...more].join('\n'), '');
}

export const restore: CommandFactory = (context) =>
  command('restore', 'put back work that was lost, or an earlier copy of a file', [
    'agent-messaging restore --list',
    'agent-messaging restore --loss 3',
    'agent-messaging restore --agent Hans',
    'agent-messaging restore --print src/login.ts | diff - src/login.ts',
  ])
    .argument('[file...]', 'replace these files with their copies')
    .option('--list', 'show the losses and the last copies in this checkout')
    .option('--loss <number>', 'put back this loss, and keep all later lines', (value) => toInteger('--loss', value, 1))
    .option('--dismiss <number>', 'take this loss off what needs you', (value) => toInteger('--dismiss', value, 1))
    .option('--agent <name>', "only this author's copies; with no file, put back its open losses")
    .option('--before <time>', 'only copies from before this ISO 8601 time', (value) => toTime('--before', value))
    .option('--print', 'write the copy of one file to standard output, and change nothing')
    .option('--json', 'a JSON array, for --list')
    .action(async (given: string[], options: Options) => {
      const { loss, dismiss, agent, before } = options;
      const place = placeOf(context(), options);
      const files = given.map((name) => fileNamed(name, place.directory));
      if (options.print && files.length !== 1) throw new BadInput('--print takes one file.', 'Name exactly one.');
      if (options.json && !options.list) throw new BadInput('--json goes only with --list.', 'Leave it out.');
      if (loss && (agent ?? before ?? dismiss) !== undefined)
        throw new BadInput('--loss names one loss, so it takes no --agent, --before or --dismiss.', 'Leave those out.');
      if (files.length === 0 && !options.list && (agent ?? loss ?? dismiss) === undefined)
        throw new BadInput(
          'Nothing to restore was named.',
          'Give --loss N, --agent NAME or files. --list shows what there is.',
        );

      await carryOldCopies(context().settings);
      const shelf = await Shelf.of(
        context(),
        checkoutToRestoreIn(context(), place, files[0], Boolean(options.print || dismiss)),
      );
      for (const trouble of troublesOf(context().settings.home, shelf.top)) note(trouble);
      const paths = files.map((file) => shelf.pathOf(file));
      const spell: Spell = ({ top }, path) => relative(place.directory, join(top, path));
      if (options.list) {
        const gone = await Promise.all(removedWorktrees(context(), place).map((top) => Shelf.of(context(), top)));
        list([shelf, ...gone], files, options, spell);
      } else if (options.print) process.stdout.write(shelf.bytesOf(shelf.copyOf(paths[0] ?? '', options)));
      else if (dismiss) {
        await shelf.dismiss(dismiss);
        print(`Dismissed: loss ${dismiss}. --loss ${dismiss} still puts it back, for up to 7 days from when it went.`);
      } else if (loss || (paths.length === 0 && before === undefined))
        await mend(context().settings, shelf, options, paths, spell);
      else {
        const restored = await shelf.replace(options, paths);
        const more = restored.length - MOST_NAMED;
        print(
          ...restored.slice(0, MOST_NAMED).map((one) => describe(one, spell(shelf, one.copy.path))),
          ...(more > 0 ? [`And ${more} more.`] : []),
        );
      }
    });
