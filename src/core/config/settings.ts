import { userInfo } from 'node:os';
import { peek } from '../../base/files.js';
import { homeOf, usualHome } from '../../base/home.js';
import { absolutePath, realPath } from '../../base/paths.js';
import { findOnPath } from '../../base/programs.js';
import { shellWord } from '../../base/quoting.js';
import { locate, type Place, type RoomMode } from '../rooms/places.js';
import { configFile } from './config-file.js';
import { type LiveValues, liveSettings } from './live-settings.js';
import { machineName } from './machine.js';
import { urlOfProject } from './project-store.js';

/** What comes from config.json is read at each use, apart from the store's address. So do not keep a copy. */
export interface Settings extends Readonly<Omit<LiveValues, 'rooms' | 'sharePrompts'>> {
  home: string;
  cwd: string;
  /** The file that this program was started from. */
  program: string;
  login: string;
  machine: string;
  /** The address of the project's PostgreSQL store, not yet checked. Never show it. */
  url: string | undefined;
  /** The address that a process started in another directory would have. */
  urlOf(directory: string): string | undefined;
  /** The name that was asked for, not yet checked. */
  name: string | undefined;
  rooms(): RoomMode;
  /** Whether prompts, last words and blocked commands are stored, and shown to the person. */
  readonly keepPrompts: boolean;
  /** Whether agents are shown them too. */
  readonly sharePrompts: boolean;
}

function loginName(env: NodeJS.ProcessEnv): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under a uid that has no name.
    return env.USER ?? env.USERNAME ?? 'unknown';
  }
}

export function readSettings(
  env: NodeJS.ProcessEnv,
  cwd: string,
  warn: (warning: string) => void,
  project = cwd,
): Settings {
  const home = homeOf(env, cwd);
  if (
    env.AGENT_MESSAGING_HOME &&
    absolutePath(env.AGENT_MESSAGING_HOME, '/a') !== absolutePath(env.AGENT_MESSAGING_HOME, '/b')
  ) {
    warn(
      `AGENT_MESSAGING_HOME is a relative path, so each directory gets its own store (here: ${home}). Make it absolute.`,
    );
  }

  const live = liveSettings(home, env, warn);
  const config = live.first;
  // A broken file that may name a database must not quietly put the project on the local store.
  const unreadable = !config && peek(configFile(home))?.includes('postgres') ? '' : undefined;
  const configured = (directory: string): string | undefined => (config ? urlOfProject(config, directory) : unreadable);
  const urlOf = (directory: string): string | undefined => env.AGENT_MESSAGING_URL?.trim() || configured(directory);
  const url = urlOf(project);

  return {
    home,
    cwd,
    program: process.argv[1] ?? '',
    login: loginName(env),
    machine: machineName(home),
    url,
    urlOf,
    name: env.AGENT_MESSAGING_NAME?.trim().normalize() || undefined,
    rooms: () => live.now().rooms,
    get guard() {
      return live.now().guard;
    },
    get saveCopies() {
      return live.now().saveCopies;
    },
    get keepPrompts() {
      // A database is shared with other people.
      return live.now().sharePrompts ?? url === undefined;
    },
    get sharePrompts() {
      return live.now().sharePrompts === true;
    },
    get retention() {
      return live.now().retention;
    },
    get wakeLimit() {
      return live.now().wakeLimit;
    },
    get problem() {
      return live.now().problem;
    },
  };
}

/** The place of a path, under these settings. */
export function placeAt({ cwd, rooms }: Settings, spelling: string, from = cwd, argument?: string): Place {
  return locate(spelling, from, { rooms: rooms(), argument });
}

/** Whom a view is for. Whatever a model may come to read is for an `agent`. */
export type Viewer = 'person' | 'agent';

/** Whether the viewer is shown prompts, last words and blocked commands. */
export function seesWords(viewer: Viewer, settings: Settings): boolean {
  return viewer === 'person' ? settings.keepPrompts : settings.sharePrompts;
}

/** A command of ours that runs as printed, also where this program is not on the PATH or the shell does not know its home. */
export function ownCommand({ program, home }: Settings, args: string[]): string {
  const [installed, own] = [findOnPath('agent-messaging'), realPath(program)];
  // On Windows the command is a batch file that starts the program.
  const isInstalled = installed !== undefined && (realPath(installed) === own || /\.cmd$/i.test(installed));
  const start = isInstalled ? ['agent-messaging'] : [findOnPath('node') ? 'node' : process.execPath, own];
  const variable =
    home === usualHome() || process.platform === 'win32' ? '' : `AGENT_MESSAGING_HOME=${shellWord(home)} `;
  return variable + [...start, ...args].map(shellWord).join(' ');
}
