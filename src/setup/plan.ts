// Works out the new text of each of a client's files. Nothing is written here.
import type { ClientSetup, Launch, Surroundings } from '../clients/setup.js';
import { about, ConfigFile, readText } from './config-file.js';
import { type IsOurs, recogniser, syncHooks } from './hook-entries.js';
import type { Ledger, Notes } from './ledger.js';
import { addServer, registeredIn, removeServer, serverFile } from './server-entry.js';
import { shellCommand } from './shell.js';

export interface Change {
  file: string;
  /** Undefined stands for no file. */
  before: string | undefined;
  after: string | undefined;
  /** What of ours is in the file, in words. */
  what: string[];
  notes: Notes;
}

type JsonHooks = Exclude<ClientSetup['hooks'], { plugin: unknown }>;

const ADDED_VERSION = 'version';

/** The hooks must use the store that the server uses. */
export function hookCommand(client: ClientSetup, { node, program, env }: Launch): string[] {
  const home = env.AGENT_MESSAGING_HOME;
  return [node, program, 'hook', client.id, ...(typeof home === 'string' && home ? ['--home', home] : [])];
}

function addHooks(
  file: ConfigFile,
  { grouped, list, allow, version }: JsonHooks,
  command: string,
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

function pluginChange(file: string, text: string | undefined): Change {
  const before = readText(file);
  const isForeign = before?.trim() && !before.includes('export const AgentMessaging');
  if (isForeign && text !== undefined) throw new Error('it is a plugin that setup did not write');
  return { file, before, after: isForeign ? before : text, what: ['plugin'], notes: {} };
}

/**
 * The files that would change. Variables in the entry stay unless `launch.env` names them: with a value to replace
 * them, or with undefined to drop them.
 */
export function plan(
  action: 'add' | 'remove',
  client: ClientSetup,
  where: Surroundings,
  launch: Launch,
  ledger: Ledger,
): Change[] {
  const adding = action === 'add';
  const open = (path: string): ConfigFile => about(path, () => new ConfigFile(path, ledger.notesOn(path)));
  const changeOf = (file: ConfigFile, what: string[]): Change => ({
    file: file.path,
    before: file.before,
    after: file.after(),
    what,
    notes: adding ? file.notes : {},
  });

  const server = open(serverFile(client, where));
  const old = registeredIn(server, client);
  const env = Object.entries({ ...client.server.env, ...old?.env, ...launch.env }).filter(
    ([, value]) => value !== undefined,
  );
  const merged = { ...launch, env: Object.fromEntries(env) };
  about(server.path, () => (adding ? addServer(server, client, merged) : removeServer(server, client)));

  const { hooks } = client;
  const path = client.files(where).hooks;
  const command = hookCommand(client, merged);
  const changes = about(path, () => {
    if ('plugin' in hooks) {
      const text = adding ? hooks.plugin(launch.program, command) : undefined;
      return [changeOf(server, ['server']), pluginChange(path, text)];
    }
    const file = path === server.path ? server : open(path);
    const isOurs = recogniser(client.id, [launch.program, ...(old?.words ?? [])]);
    if (adding) addHooks(file, hooks, shellCommand(command), isOurs);
    else removeHooks(file, hooks, isOurs);
    const events = [...new Set(hooks.list('').map(({ event }) => event))];
    const what = [`hooks (${events.join(', ')})`, ...(hooks.allow ? [`permission ${hooks.allow.item}`] : [])];
    return file === server
      ? [changeOf(file, ['server', ...what])]
      : [changeOf(server, ['server']), changeOf(file, what)];
  });
  return changes.filter(({ before, after }) => before !== after);
}
