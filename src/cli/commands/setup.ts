import { readFileSync } from 'node:fs';
import { Argument, type Command } from 'commander';
import { BadInput } from '../../base/errors.js';
import { CLIENTS, SETUPS } from '../../clients/index.js';
import { ROOM_MODES } from '../../core/rooms/places.js';
import { toChoice } from '../../core/values.js';
import { isInstalled } from '../../setup/installed.js';
import { LOCAL, setProjectUrl, setRoomMode } from '../../setup/room-settings.js';
import { type CommandFactory, command, placeOf } from '../command.js';
import { checkLasting, chooseClients, IDS, type SetupOptions, setUpClients, WAKEABLE } from '../setup-clients.js';
import { note, print } from '../terminal.js';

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
    .action(async (names: string[], options: SetupOptions) => {
      if (options.rooms && options.remove)
        throw new BadInput('--rooms and --remove do not go together.', 'To go back, use --rooms directory.');
      if (options.portable && !options.local)
        throw new BadInput("--portable is for a project's files.", 'Add --local.');
      // A wrong name, or a copy that will not last, must be refused before any setting is changed.
      checkLasting(context(), names.length > 0 ? chooseClients(names, options) : SETUPS.filter(isInstalled), options);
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
      setUpClients(context(), names, options);
    });

/** Only its help and its usage errors. src/index.ts runs a hook without loading the other commands. */
export const hook: CommandFactory = () =>
  command(
    'hook',
    "what setup points a client's hooks at; reads the event on standard input",
    ['agent-messaging hook claude < event.json'],
    'the directory, if the event names none',
  )
    .addArgument(new Argument('<client>').choices(CLIENTS.map(({ id }) => id)))
    .option('--home <dir>', 'the store, for clients that filter AGENT_MESSAGING_HOME out')
    .action((_client: string, _options: unknown, self) =>
      self.error('error: name the client first, as in `agent-messaging hook claude`'),
    );
