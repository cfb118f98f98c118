// Works out the new text of each of a client's files. Nothing is written here.
import { BadInput } from '../base/errors.js';
import type { ClientSetup, ConfigScope, HookCommand } from '../clients/client-setup.js';
import { about, ConfigFile, readText } from './client-file.js';
import { type IsOurs, placesOfOthers, recogniser, syncHooks } from './hook-entries.js';
import { hookCommand, isPortable, type Launch, PLUGIN_HEADING, pluginSource } from './launch.js';
import type { Ledger, Notes } from './ledger.js';
import { addServer, type Registered, registeredIn, removeServer, serverFile } from './server-entry.js';

export interface FileChange {
  file: string;
  /** Undefined stands for no file. */
  before: string | undefined;
  after: string | undefined;
  /** What of ours is in the file, in words. */
  what: string[];
  notes: Notes;
  warning?: string | undefined;
}

type JsonHooks = Exclude<ClientSetup['hooks'], { plugin: unknown }>;

const ADDED_VERSION = 'version';

function addHooks(
  file: ConfigFile,
  { grouped, list, allow, version }: JsonHooks,
  command: HookCommand,
  isOurs: IsOurs,
): void {
  if (version !== undefined && file.document.get(['version']) === undefined) {
    file.add(['version'], version);
    file.notes[ADDED_VERSION] = 'added';
  }
  syncHooks(file, list(command), grouped, isOurs);
  if (!allow) return;
  const allowed = file.document.list(allow.path);
  if (!allowed.includes(allow.item)) file.add([...allow.path, allowed.length], allow.item);
}

function removeHooks(file: ConfigFile, { grouped, allow }: JsonHooks, isOurs: IsOurs): void {
  if (allow) file.take([...allow.path, file.document.list(allow.path).indexOf(allow.item)]);
  syncHooks(file, [], grouped, isOurs);
  // Hooks that were added since then need the version.
  const hasHooks = Object.keys(file.document.get(['hooks']) ?? {}).length > 0;
  if (file.notes[ADDED_VERSION] && !hasHooks) file.take(['version']);
}

function pluginChange(file: string, text: string | undefined): FileChange {
  const before = readText(file);
  const isForeign =
    before?.trim() && !before.includes(PLUGIN_HEADING) && !before.includes('export const AgentMessaging');
  if (isForeign && text !== undefined) throw new Error('it is a plugin that setup did not write');
  return { file, before, after: isForeign ? before : text, what: ['plugin'], notes: {} };
}

/** Portable entries stay so unless `launch` says otherwise, and take nothing of this machine. */
function mergedLaunch(client: ClientSetup, launch: Launch, old: Registered | undefined): Launch {
  const portable = launch.portable ?? isPortable(old?.words);
  const ownPaths = ['AGENT_MESSAGING_HOME', 'PGSSLROOTCERT', client.wakeVariable];
  if (portable && client.wakeVariable && launch.env[client.wakeVariable])
    throw new BadInput(
      `--wake-${client.id} needs a path of this machine, so it does not go with portable files.`,
      `Each person can set ${client.wakeVariable} in their shell.`,
    );
  const env = Object.entries({ ...client.server.env, ...old?.env, ...(!portable && launch.env) }).filter(
    ([name, value]) => value !== undefined && !(portable && ownPaths.includes(name)),
  );
  return { ...launch, portable, env: Object.fromEntries(env) };
}

/**
 * The files that would change. Variables in the entry stay unless `launch.env` names them: with a value to replace
 * them, or with undefined to drop them.
 */
export function plan(
  action: 'add' | 'remove',
  client: ClientSetup,
  where: ConfigScope,
  launch: Launch,
  ledger: Ledger,
): FileChange[] {
  const adding = action === 'add';
  const open = (path: string): ConfigFile =>
    about(path, () => {
      const file = new ConfigFile(path, ledger.notesOn(path));
      if (adding) file.checkReadable((where.project && client.projectJson) || client.json);
      return file;
    });
  const changeOf = (file: ConfigFile, what: string[]): FileChange => ({
    file: file.path,
    before: file.before,
    after: file.after(),
    what,
    notes: adding ? file.notes : {},
  });

  const server = open(serverFile(client, where));
  const old = registeredIn(server, client);
  const merged = mergedLaunch(client, launch, old);
  about(server.path, () => (adding ? addServer(server, client, merged) : removeServer(server, client)));

  const { hooks } = client;
  const path = client.files(where).hooks;
  const command = hookCommand(client, merged);
  const changes = about(path, () => {
    if ('plugin' in hooks) {
      const text = adding ? pluginSource(command, hooks.plugin) : undefined;
      return [changeOf(server, ['server']), pluginChange(path, text)];
    }
    const file = path === server.path ? server : open(path);
    const isOurs = recogniser(client.id, [launch.program, ...(old?.words ?? [])], hooks.suffix);
    const others = (): string[] => (hooks.trustsByPosition ? placesOfOthers(file, hooks.grouped, isOurs) : []);
    const before = others();
    if (adding) addHooks(file, hooks, command, isOurs);
    else removeHooks(file, hooks, isOurs);
    const moved = new Set(others().flatMap((place, index) => (place === before[index] ? [] : place.split('.')[1])));
    const warning =
      moved.size > 0
        ? `Your own hooks for ${[...moved].join(', ')} have moved up, so ${client.title} skips them until you trust them again.`
        : undefined;
    const events = [...new Set(hooks.list(command).map(({ event }) => event))];
    const what = [`hooks (${events.join(', ')})`, ...(hooks.allow ? [`permission ${hooks.allow.item}`] : [])];
    return file === server
      ? [changeOf(file, ['server', ...what])]
      : [changeOf(server, ['server']), { ...changeOf(file, what), warning }];
  });
  return changes.filter(({ before, after }) => before !== after);
}
