// `diff`, `commit` and `undo`: one author's work.

import { BadInput, Refusal } from '../../base/errors.js';
import { someLabels } from '../../base/lists.js';
import { fileNamed } from '../../base/paths.js';
import { someNames, visible } from '../../base/text.js';
import { CLIENTS } from '../../clients/index.js';
import type { Context } from '../../core/config/context.js';
import { ownCommand } from '../../core/config/settings.js';
import { HUMAN } from '../../core/messages/names.js';
import type { Place } from '../../core/rooms/places.js';
import { toInteger } from '../../core/values.js';
import { agentOfShell, agentThatTyped, type ShellMark } from '../../core/work/callers.js';
import { commitWork } from '../../core/work/committing.js';
import { showWork } from '../../core/work/diffing.js';
import { authorsIn, journalOf, type Request, spell, spelledAs } from '../../core/work/selection.js';
import { undoWork } from '../../core/work/undoing.js';
import { type CommandFactory, collect, command, placeOf, type RoomOptions } from '../command.js';
import { note, print, viewerOf } from '../terminal.js';

type Checkout = NonNullable<Place['checkout']>;

export function checkoutOf(context: Context, options: RoomOptions): { checkout: Checkout; directory: string } {
  const { checkout, directory } = placeOf(context, options);
  if (checkout) return { checkout, directory };
  throw new Refusal(
    'not-found',
    `${visible(directory)} is in no git checkout.`,
    'Run this in the project, or give --project.',
  );
}

export const shellMarks = (): ShellMark[] =>
  CLIENTS.flatMap(({ name, shellVariables }) =>
    shellVariables.flatMap((variable) => (process.env[variable] ? { client: name, value: process.env[variable] } : [])),
  );

export const isPersonAtTerminal = (): boolean => viewerOf(process.env) === 'person' && process.stdin.isTTY === true;

export const unclearAuthor = ({ settings }: Context, { top }: Checkout): Refusal =>
  new BadInput(
    'It is not clear whose work is meant.',
    `Add --agent NAME. To see who has what: ${ownCommand(settings, ['changes', '--project', top])}`,
  );

/** With `mustName`, the person too has to say whose work is meant. */
async function requestOf(
  context: Context,
  given: string[],
  options: RoomOptions,
  names: string[],
  mustName = false,
): Promise<Request> {
  const { checkout, directory } = checkoutOf(context, options);
  const journal = await journalOf(context, checkout);
  const agent = agentOfShell(context.settings.home, journal, shellMarks());
  const isPerson = !mustName && isPersonAtTerminal();
  const meant = names.length > 0 ? names : agent ? [agent] : isPerson ? [HUMAN] : [];
  const authors = spelledAs(authorsIn(journal), meant, 'checkout');
  if (authors.length === 0) throw unclearAuthor(context, checkout);
  const files = given.map((name) => fileNamed(name, directory));
  const caller = agent ?? agentThatTyped(journal, process.argv.slice(2)) ?? HUMAN;
  return { context, checkout, directory, authors, files, caller, onWait: (text) => note(visible(text)) };
}

const listed = (request: Request, paths: string[]): string =>
  someLabels(
    paths.map((path) => spell(request, path)),
    20,
  );

export const diff: CommandFactory = (context) =>
  command('diff', "show one author's uncommitted work, and nothing else", [
    'agent-messaging diff',
    'agent-messaging diff --agent Hans src/cart.ts',
  ])
    .argument('[file...]', 'only in these files or folders')
    .option('--agent <name>', 'whose work (default: your own)')
    .action(async (files: string[], options: RoomOptions & { agent?: string }) => {
      const request = await requestOf(context(), files, options, options.agent === undefined ? [] : [options.agent]);
      if (!(await showWork(request)))
        note(`There is no uncommitted work of ${someNames(request.authors)} in this checkout.`);
    });

export const commit: CommandFactory = (context) =>
  command('commit', "commit one author's work, also from files that hold others' lines", [
    'agent-messaging commit -m "Add the cart"',
    'agent-messaging commit --agent Hans --agent Human -m "Add the cart" src/cart.ts',
  ])
    .argument('[file...]', 'only in these files or folders')
    .option('-m, --message <text>', "the commit's message; each further one is a paragraph", collect)
    .option('--agent <name>', 'whose work, once for each author (default: your own)', collect)
    .option('--wait <seconds>', 'wait for the commit of work that this builds on', (value) =>
      toInteger('--wait', value, 0, 3600),
    )
    .action(async (files: string[], options: RoomOptions & { message?: string[]; agent?: string[]; wait?: number }) => {
      // Commander would ask for a required -m before it names an unknown option, such as git's -am.
      const message = options.message?.join('\n\n') ?? '';
      if (message.trim() === '') throw new BadInput('There is no message.', 'Say after -m what the commit does.');
      const request = await requestOf(context(), files, options, options.agent ?? []);
      const { commit: id, paths, remarks } = await commitWork(request, message, options.wait ?? 0);
      print(`Committed: ${id}`, `It holds the work of ${someNames(request.authors)} in ${listed(request, paths)}.`);
      for (const remark of remarks) note(visible(remark));
    });

export const undo: CommandFactory = (context) =>
  command('undo', "take one author's uncommitted work out, and leave everyone else's", [
    'agent-messaging undo --agent Hans',
    'agent-messaging undo --agent Hans --turn src/cart.ts',
  ])
    .argument('[file...]', 'only in these files or folders')
    .option('--agent <name>', 'whose work; an agent need not name itself')
    .option('--turn', 'only what is uncommitted of its last turn')
    .action(async (files: string[], options: RoomOptions & { agent?: string; turn?: boolean }) => {
      const request = {
        ...(await requestOf(context(), files, options, options.agent === undefined ? [] : [options.agent], true)),
        lastTurn: options.turn,
      };
      const { paths, losses } = await undoWork(request);
      const restore = (...args: string[]): string =>
        ownCommand(context().settings, ['restore', ...args, '--project', request.checkout.top]);
      print(
        `Undone: the work of ${someNames(request.authors)} in ${listed(request, paths)}.`,
        losses.length > 0
          ? `To get it back: ${losses.map((number) => restore('--loss', String(number))).join(' && ')}`
          : `To find it again: ${restore('--list')}`,
      );
    });
