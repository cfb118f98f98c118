import { readFileSync } from 'node:fs';
import type { Command } from 'commander';
import { BadInput, errorText, explain, Refusal } from '../../base/errors.js';
import { quote, visible } from '../../base/text.js';
import { SETUPS } from '../../clients/index.js';
import type { ClientSetup } from '../../clients/setup.js';
import type { Context } from '../../core/config/context.js';
import type { RoomMode } from '../../core/rooms/places.js';
import { ROOM_MODES } from '../../core/rooms/places.js';
import { toChoice } from '../../core/values.js';
import { apply } from '../../setup/apply.js';
import { isPortable, type Launch } from '../../setup/launch.js';
import { Ledger } from '../../setup/ledger.js';
import { findOnPath, isInstalled, surroundings, thisLaunch } from '../../setup/machine.js';
import { installNodeFinder, tidyNodeFinder } from '../../setup/node-finder.js';
import { type Change, plan } from '../../setup/plan.js';
import { LOCAL, setProjectUrl } from '../../setup/project-url.js';
import { setRoomMode } from '../../setup/room-mode.js';
import { scopesOf, setUpTwice } from '../../setup/scopes.js';
import { findRegistered, serverFile } from '../../setup/server-entry.js';
import { describeSharing } from '../../setup/sharing.js';
import { type CommandFactory, command, placeOf, type RoomOptions } from '../command.js';
import { note, print } from '../terminal.js';

interface Options extends RoomOptions {
  local?: boolean;
  portable?: boolean;
  dryRun?: boolean;
  remove?: boolean;
  [wake: `wake${string}`]: boolean | undefined;
  url?: string;
  rooms?: RoomMode;
}

const WAKEABLE = SETUPS.filter(({ wakeVariable }) => wakeVariable);
const IDS = SETUPS.map(({ id }) => id).join(', ');

function chooseClients(names: string[], { remove }: Options): ClientSetup[] {
  const named = names.map((name) => {
    const client = SETUPS.find(({ id }) => id === name.toLowerCase());
    if (!client) throw new BadInput(`No client named ${quote(name)}.`, `Choose from: ${IDS}.`);
    return client;
  });
  const clients = named.length > 0 ? [...new Set(named)] : remove ? SETUPS : SETUPS.filter(isInstalled);
  if (clients.length > 0) return clients;
  throw new Refusal('not-found', 'Found no client, on PATH or by its config folder.', `Name one: ${IDS}.`);
}

/** The flag `--wake-<id>`, if it was given. */
function wakeFlag({ id }: ClientSetup, options: Options): boolean | undefined {
  return options[`wake${id.charAt(0).toUpperCase()}${id.slice(1)}`];
}

function launchFor(client: ClientSetup, launch: Launch, options: Options): Launch {
  const wanted = wakeFlag(client, options);
  if (client.wakeVariable === undefined || wanted === undefined || options.remove) return launch;
  const [name = client.id] = client.commands;
  const program = wanted ? findOnPath(name) : undefined;
  if (wanted && !program)
    throw new Refusal(
      'not-found',
      `--wake-${client.id} needs the command \`${name}\` on PATH.`,
      'Add it, or drop the flag.',
    );
  return { ...launch, env: { ...launch.env, [client.wakeVariable]: program } };
}

function describe({ file, before, after, what }: Change, { dryRun, remove }: Options): string {
  const verb = before === undefined ? 'create' : after === undefined ? 'delete' : 'change';
  const parts = after === undefined ? 'it held nothing else' : `${remove ? 'minus ' : ''}${what.join(', ')}`;
  return `  ${dryRun ? `would ${verb}` : `${verb}d`} ${visible(file)}: ${parts}`;
}

function report(client: ClientSetup, changes: Change[], options: Options): string[] {
  if (changes.length === 0) return [`${client.title}: ${options.remove ? 'nothing to remove' : 'already set up'}`];
  const next = options.remove ? [] : client.next(options.local === true);
  return [
    `${client.title}:`,
    ...changes.map((change) => describe(change, options)),
    ...next.map((step) => `  Next: ${step}`),
  ];
}

function run(context: Context, names: string[], options: Options): void {
  const clients = chooseClients(names, options);
  const unnamed = WAKEABLE.find((client) => wakeFlag(client, options) && !clients.includes(client));
  if (unnamed) {
    const { id, title } = unnamed;
    throw new BadInput(`--wake-${id} is for ${title}.`, `Name it: \`agent-messaging setup ${id} --wake-${id}\`.`);
  }
  const { directory, onDisk } = placeOf(context, options);
  if (options.local && !onDisk) throw new BadInput(`${visible(directory)} does not exist.`, 'Check --project.');
  if (options.project && !options.local && !options.url)
    note('Without --local, setup is for all your projects, not only that one.');
  const where = surroundings(options.local ? directory : undefined);
  const launch = { ...thisLaunch(context.settings), portable: options.portable };
  const ledger = new Ledger(context.settings.home);

  let changed = false;
  let hasOwnPaths = false;
  const handled: string[] = [];
  for (const client of clients) {
    try {
      const changes = plan(
        options.remove ? 'remove' : 'add',
        client,
        where,
        launchFor(client, launch, options),
        ledger,
      );
      const file = serverFile(client, where);
      const isOwn = !options.remove && !(options.portable ?? isPortable(findRegistered(client, where)?.words));
      const script = isOwn ? installNodeFinder(file, ledger, options.dryRun === true) : undefined;
      if (script && !hasOwnPaths)
        print(`${options.dryRun ? 'Would write' : 'Wrote'} ${visible(script)}, which finds Node for the entries.`);
      hasOwnPaths ||= isOwn;
      handled.push(...client.files(where).server);
      if (!options.dryRun) apply(changes, ledger);
      for (const { warning } of changes) if (warning) note(`warning: ${warning}`);
      changed ||= changes.length > 0;
      print(...report(client, changes, options));
      const twice = setUpTwice(client, directory);
      if (twice) note(`warning: ${twice.detail}. ${twice.fix}`);
    } catch (error) {
      note(`error: ${client.title} was left as it is. ${explain(error)}`);
      process.exitCode = 1;
    }
  }
  const nearby = SETUPS.flatMap((client) => scopesOf(client, directory).flatMap((scope) => client.files(scope).server));
  if (!options.dryRun) tidyNodeFinder(handled, nearby, ledger);
  if (!changed) return;
  if (options.dryRun) {
    print('Nothing was written.');
    return;
  }
  try {
    ledger.save();
  } catch (error) {
    note(visible(`warning: Cannot keep notes, so --remove may leave empty folders: ${errorText(error)}`));
  }
  if (options.remove) return;
  if (options.local)
    print(
      hasOwnPaths
        ? "These files hold this machine's paths, so they will not work for others if committed. For files that a team can commit, add --portable."
        : 'These files can be committed. They run `agent-messaging` from the PATH, and do nothing where it is not installed.',
    );
  if (options.portable && !findOnPath('agent-messaging'))
    note(
      'warning: `agent-messaging` is not on your PATH, so these files do nothing for you yet. Install it with `npm install -g`.',
    );
  // With --url the project's store has just changed, and that step has said what holds there.
  if (options.url === undefined) print(describeSharing(context.settings));
  print('`agent-messaging doctor` checks the result.');
}

function withWakeFlags(setup: Command): Command {
  for (const { id, title } of WAKEABLE)
    setup
      .option(`--wake-${id}`, `let mail start a turn in an idle ${title}`)
      .option(`--no-wake-${id}`, 'turn that off again');
  return setup;
}

export const setup: CommandFactory = (context) =>
  withWakeFlags(
    command(
      'setup',
      'register the server and its hooks with your coding clients',
      [
        'agent-messaging setup --rooms repository',
        'agent-messaging setup claude codex --dry-run',
        'agent-messaging setup --local --portable --project ~/shop',
        'agent-messaging setup --url postgres://agents@db.example/chat',
        'agent-messaging setup --remove',
      ],
      "with --local, the project's directory (default: the current one)",
    ),
  )
    .argument('[client...]', `${IDS} (default: those found)`)
    .option('--local', "write the project's config files instead of your own")
    .option('--portable', 'with --local: write files that a team can commit, with no path of this machine')
    .option('--no-portable', "go back to this machine's paths")
    .option('--dry-run', 'show what would change, and write nothing')
    .option('--remove', 'take out what setup added')
    .option(
      '--rooms <mode>',
      'repository: each repository is one room; directory (the default): each directory is',
      (value) => toChoice('--rooms', value, ROOM_MODES),
    )
    .option(
      '--url <address>',
      `put this project on PostgreSQL; - reads the address from standard input, and ${LOCAL} undoes it`,
    )
    .action(async (names: string[], options: Options) => {
      if (options.rooms && options.remove)
        throw new BadInput('--rooms and --remove do not go together.', 'To go back, use --rooms directory.');
      if (options.portable && !options.local)
        throw new BadInput("--portable is for a project's files.", 'Add --local.');
      // A wrong name must be refused before any setting is changed.
      if (names.length > 0) chooseClients(names, options);
      if (options.url !== undefined) {
        if (options.remove)
          throw new BadInput('--url and --remove do not go together.', `To leave PostgreSQL, use --url ${LOCAL}.`, {
            argument: '--url',
          });
        const url = (options.url === '-' ? readFileSync(0, 'utf8') : options.url).trim();
        print(...(await setProjectUrl(context().settings, placeOf(context(), options), url, options.dryRun === true)));
      }
      if (options.rooms) print(setRoomMode(context().settings, options.rooms, options.dryRun === true));
      const onlySettings = options.url !== undefined || options.rooms !== undefined;
      if (onlySettings && names.length === 0 && !SETUPS.some(isInstalled))
        return note(`Found no client to set up. To add one, name it: ${IDS}.`);
      run(context(), names, options);
    });
