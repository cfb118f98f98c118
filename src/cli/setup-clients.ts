// The part of `setup` that writes the clients' files, and says what it did.

import { closest, distance } from 'fastest-levenshtein';
import { attempt, BadInput, errorText, explain, Refusal } from '../base/errors.js';
import { findOnPath } from '../base/programs.js';
import { quote, visible } from '../base/text.js';
import type { ClientSetup, ConfigScope } from '../clients/client-setup.js';
import { SETUPS } from '../clients/index.js';
import type { Context } from '../core/config/context.js';
import type { RoomMode } from '../core/rooms/places.js';
import { apply } from '../setup/apply.js';
import { isInstalled, surroundings, thisLaunch, thisProgram } from '../setup/installed.js';
import { isPortable, type Launch } from '../setup/launch.js';
import { Ledger } from '../setup/ledger.js';
import { installNodeFinder, tidyNodeFinder } from '../setup/node-finder.js';
import { type FileChange, plan } from '../setup/plan.js';
import { describeSharing } from '../setup/room-settings.js';
import { wouldNotLast } from '../setup/runner-cache.js';
import { scopesOf, setUpTwice } from '../setup/scopes.js';
import { findRegistered, serverFile } from '../setup/server-entry.js';
import { placeOf, type RoomOptions } from './command.js';
import { note, print } from './terminal.js';

export interface SetupOptions extends RoomOptions {
  local?: boolean;
  portable?: boolean;
  dryRun?: boolean;
  remove?: boolean;
  [wake: `wake${string}`]: boolean | undefined;
  url?: string;
  rooms?: RoomMode;
}

export const WAKEABLE = SETUPS.filter(({ wakeVariable }) => wakeVariable);
export const IDS = SETUPS.map(({ id }) => id).join(', ');

function noSuchClient(name: string): BadInput {
  const typed = name.toLowerCase().slice(0, 40);
  const ids = SETUPS.map(({ id }) => id);
  const guess = closest(typed, ids);
  const hint = distance(typed, guess) <= Math.min(2, guess.length / 2) ? `Did you mean ${guess}? ` : '';
  return new BadInput(`No client named ${quote(name)}.`, `${hint}Choose from: ${IDS}.`);
}

export function chooseClients(names: string[], { remove }: SetupOptions): ClientSetup[] {
  const named = names.map((name) => {
    const client = SETUPS.find(({ id }) => id === name.toLowerCase());
    if (!client) throw noSuchClient(name);
    return client;
  });
  const clients = named.length > 0 ? [...new Set(named)] : remove ? SETUPS : SETUPS.filter(isInstalled);
  if (clients.length > 0) return clients;
  throw new Refusal('not-found', 'Found no client, on PATH or by its config folder.', `Name one: ${IDS}.`);
}

/** Entries that are portable stay so, unless --no-portable is given. */
function getsPaths(client: ClientSetup, where: ConfigScope, { remove, portable }: SetupOptions): boolean {
  return !remove && !(portable ?? isPortable(attempt(() => findRegistered(client, where))?.words));
}

/** Refuses to point a client at a copy of this program that will be deleted. */
export function checkLasting(context: Context, clients: ClientSetup[], options: SetupOptions): void {
  const refusal = wouldNotLast(thisProgram());
  if (!refusal) return;
  const where = surroundings(options.local ? placeOf(context, options).directory : undefined);
  if (clients.some((client) => getsPaths(client, where, options))) throw refusal;
}

/** The flag `--wake-<id>`, if it was given. */
function wakeFlag({ id }: ClientSetup, options: SetupOptions): boolean | undefined {
  return options[`wake${id.charAt(0).toUpperCase()}${id.slice(1)}`];
}

function launchFor(client: ClientSetup, launch: Launch, options: SetupOptions): Launch {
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

function describe({ file, before, after, what }: FileChange, { dryRun, remove }: SetupOptions): string {
  const verb = before === undefined ? 'create' : after === undefined ? 'delete' : 'change';
  const parts = after === undefined ? 'it held nothing else' : `${remove ? 'minus ' : ''}${what.join(', ')}`;
  return `  ${dryRun ? `would ${verb}` : `${verb}d`} ${visible(file)}: ${parts}`;
}

function report(client: ClientSetup, changes: FileChange[], options: SetupOptions): string[] {
  if (changes.length === 0) return [`${client.title}: ${options.remove ? 'nothing to remove' : 'already set up'}`];
  const next = options.remove ? [] : client.next(options.local === true);
  return [
    `${client.title}:`,
    ...changes.map((change) => describe(change, options)),
    ...next.map((step) => `  Next: ${step}`),
  ];
}

/** What one run of the command is for, and what it has done so far. */
interface Run {
  options: SetupOptions;
  directory: string;
  where: ConfigScope;
  launch: Launch;
  ledger: Ledger;
  hasChanged: boolean;
  /** Some entries name paths of this machine. */
  hasOwnPaths: boolean;
  /** The files of the servers' entries that were set up or removed. */
  handled: string[];
}

function setUpClient(client: ClientSetup, run: Run): void {
  const { options, directory, where, launch, ledger } = run;
  const { remove, dryRun = false } = options;
  const changes = plan(remove ? 'remove' : 'add', client, where, launchFor(client, launch, options), ledger);
  if (getsPaths(client, where, options)) {
    const script = installNodeFinder(serverFile(client, where), ledger, dryRun);
    if (script && !run.hasOwnPaths)
      print(`${dryRun ? 'Would write' : 'Wrote'} ${visible(script)}, which finds Node for the entries.`);
    run.hasOwnPaths = true;
  }
  run.handled.push(...client.files(where).server);
  if (!dryRun) apply(changes, ledger);
  for (const { warning } of changes) if (warning) note(`warning: ${warning}`);
  run.hasChanged ||= changes.length > 0;
  print(...report(client, changes, options));
  const twice = setUpTwice(client, directory);
  if (twice) note(`warning: ${twice.detail}. ${twice.fix}`);
}

function tidyScript({ options: { dryRun, remove }, directory, ledger, handled }: Run): void {
  const nearby = SETUPS.flatMap((client) => scopesOf(client, directory).flatMap((scope) => client.files(scope).server));
  const script = (!dryRun || remove) && tidyNodeFinder(handled, nearby, ledger, dryRun);
  if (script) print(`${dryRun ? 'Would delete' : 'Deleted'} ${visible(script)}, which found Node for the entries.`);
}

function keepNotes({ ledger }: Run): void {
  try {
    ledger.save();
  } catch (error) {
    note(visible(`warning: Cannot keep notes, so --remove may leave empty folders: ${errorText(error)}`));
  }
}

function advise({ settings }: Context, { options, hasOwnPaths }: Run): void {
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
  if (options.url === undefined) print(describeSharing(settings));
  print('`agent-messaging doctor` checks the result.');
}

export function setUpClients(context: Context, names: string[], options: SetupOptions): void {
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
  const run: Run = {
    options,
    directory,
    where: surroundings(options.local ? directory : undefined),
    launch: { ...thisLaunch(context.settings), portable: options.portable },
    ledger: new Ledger(context.settings.home),
    hasChanged: false,
    hasOwnPaths: false,
    handled: [],
  };
  for (const client of clients) {
    try {
      setUpClient(client, run);
    } catch (error) {
      note(`error: ${client.title} was left as it is. ${explain(error)}`);
      process.exitCode = 1;
    }
  }
  tidyScript(run);
  if (!run.hasChanged) return;
  if (options.dryRun) return void print('Nothing was written.');
  keepNotes(run);
  if (!options.remove) advise(context, run);
}
