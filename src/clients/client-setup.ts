import type { Payload } from './client.js';
import type { Installation, Obstacle } from './obstacles.js';

export const SERVER_NAME = 'agent-messaging';

/** Where a client's files are looked for. */
export interface ConfigScope {
  env: NodeJS.ProcessEnv;
  userHome: string;
  /** The project's directory with `--local`, and undefined for the user's own configuration. */
  project: string | undefined;
}

/** Goes up when a version needs other entries than the one before. Hook commands carry it as `--entries`. */
export const ENTRIES_VERSION = '3';

/** Portable entries start with this. */
export const IS_INSTALLED = `command -v ${SERVER_NAME} >/dev/null`;

/** How a client starts a program with no shell. */
export interface Command {
  command: string;
  args: string[];
}

/** A hook's command, also as one line for a shell. */
export interface HookCommand extends Command {
  line: string;
  shell: 'sh' | 'powershell';
}

/** What a client's reader of JSON lets pass. */
export interface Leniency {
  comments?: true;
  trailingCommas?: true;
}

export interface Hook {
  event: string;
  matcher?: string;
  handler: Record<string, unknown>;
}

/** All that `setup` knows about one client. */
export interface ClientSetup {
  id: string;
  title: string;
  /** Its commands, any of which on PATH shows that it is installed. */
  commands: string[];
  /** If `--wake-<id>` turns waking on: the variable of the server's entry that gets the path of the client's command. */
  wakeVariable?: string;
  /** `server` lists the files that may hold the entry. The last is made if none exists. */
  files(where: ConfigScope): { folder: string; server: string[]; hooks: string };
  json: Leniency;
  /** For a project's files, if it reads those another way. */
  projectJson?: Leniency;
  server: {
    /** The key that holds all servers. */
    under: string;
    envKey: string;
    entry(start: Command): Record<string, unknown>;
    /** Variables that the entry starts with. */
    env?: Record<string, string>;
    /** Written once, and the person's to change afterwards. */
    defaults?: Record<string, unknown>;
  };
  hooks:
    | {
        /** Whether handlers sit in groups, `{matcher, hooks: [...]}`, or directly in the event's list. */
        grouped: boolean;
        list(command: HookCommand): Hook[];
        /** The client trusts a hook by its position, so one that moves is no longer trusted. */
        trustsByPosition?: true;
        /** A list in the same file that must hold a text. */
        allow?: { path: string[]; item: string };
        /** What `list` may put after a command's line. */
        suffix?: string;
        /** The format's version, for a file that states none. */
        version?: number;
        /** For `doctor`: what in the client's settings may keep it from running the hooks. */
        obstacles?: {
          /** The files of those settings, the most binding first, given the project's folder of them and the user's. */
          files(project: string, user: string): string[];
          find(found: Installation): Obstacle | undefined;
        };
      }
    | {
        /** The last line of a plugin's file, which exports `plugin?.createPlugin(command)` as the client wants it. */
        plugin: string;
      };
  /** What the person still has to do in the client. */
  next(local: boolean): string[];
}

/** The form of a server's entry that most clients share. */
export const USUAL_SERVER: ClientSetup['server'] = {
  under: 'mcpServers',
  envKey: 'env',
  entry: ({ command, args }) => ({ command, args }),
};

export const STDIO_SERVER: ClientSetup['server'] = {
  ...USUAL_SERVER,
  entry: ({ command, args }) => ({ type: 'stdio', command, args }),
};

export function commandHook(event: string, { line }: HookCommand, more: Record<string, unknown> = {}): Hook {
  return { event, handler: { type: 'command', command: line, ...more } };
}

/** What a client replaces with a field of the hook's input. */
export function placeholder(field: string): string {
  return `\${${field}}`;
}

/**
 * A hook that calls the running server, and so costs no new process. The client fills in the session's id, its
 * directory and `fields`. `more` is added to the input as it is.
 */
export function toolHook(client: string, event: string, fields: string[] = [], more: Payload = {}): Hook {
  const filled = Object.fromEntries(['session_id', 'cwd', ...fields].map((field) => [field, placeholder(field)]));
  const input = { client, hook_event_name: event, ...filled, ...more };
  return { event, handler: { type: 'mcp_tool', server: SERVER_NAME, tool: 'hook', input } };
}
