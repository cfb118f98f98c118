// How entries start this program.

import {
  type ClientSetup,
  type Command,
  ENTRIES_VERSION,
  type HookCommand,
  IS_INSTALLED,
  SERVER_NAME,
} from '../clients/client-setup.js';
import { HOOK_SHELL, shellCommand } from './shell.js';

export interface Launch {
  /** Node, or the script that finds one. */
  node: string;
  program: string;
  env: Record<string, unknown>;
  /** The entries name no path. They look for the command on the PATH, and do nothing if it is not there. */
  portable?: boolean | undefined;
}

/** One result that suits `initialize`, an empty list of tools, and a hook with nothing to say. */
const NOTHING = JSON.stringify({
  protocolVersion: '2025-06-18',
  capabilities: { tools: {} },
  serverInfo: { name: SERVER_NAME, version: '0' },
  tools: [],
  content: [],
});

/** A client reports a server that ends as broken, so this answers in its place. It finds a request's id first or last in its line. */
const EMPTY_SERVER = [
  `while read -r mcp_line; do case $mcp_line in *'"initialize"'*|*'"tools/'*) mcp_answer='"result":${NOTHING}';;`,
  `*'"ping"'*) mcp_answer='"result":{}';; *) mcp_answer='"error":{"code":-32601,"message":"${SERVER_NAME} is not installed"}';; esac;`,
  `printf '%s\\n' "$mcp_line" | sed -n -e '/"id":[^,}]*}$/!s/"params".*//' -e 's/.*"id":\\([^,}]*\\).*/{"jsonrpc":"2.0","id":\\1,'"$mcp_answer"'}/p'; done`,
].join(' ');

export function serverCommand({ node, program, portable }: Launch): Command {
  return portable
    ? { command: 'sh', args: ['-c', `${IS_INSTALLED} && exec ${SERVER_NAME}; ${EMPTY_SERVER}`] }
    : { command: node, args: [program] };
}

export const isPortable = (words: string[] | undefined): boolean =>
  words?.some((word) => word.startsWith(IS_INSTALLED)) === true;

/** The hooks must use the store that the server uses. */
export function hookCommand(client: ClientSetup, { node, program, env, portable }: Launch): HookCommand {
  const home = env.AGENT_MESSAGING_HOME;
  const own = [
    'hook',
    client.id,
    '--entries',
    ENTRIES_VERSION,
    ...(typeof home === 'string' && home ? ['--home', home] : []),
  ];
  const [command, args] = portable
    ? ['sh', ['-c', `${IS_INSTALLED} || exit 0; exec ${SERVER_NAME} $@`, SERVER_NAME, ...own]]
    : [node, [program, ...own]];
  // A portable line is the same on every system, and PowerShell reads it as sh does.
  const shell = portable ? 'sh' : HOOK_SHELL;
  return { command, args, shell, line: shellCommand([command, ...args], shell) };
}

export const PLUGIN_HEADING = '// Written by `agent-messaging setup`, which replaces any changes.';

/** `lastLine` is the client's own. Without the package, `plugin` is undefined. */
export function pluginSource({ command, args }: Command, lastLine: string): string {
  return [
    PLUGIN_HEADING,
    "import { spawnSync } from 'node:child_process';",
    `const command = ${JSON.stringify([command, ...args])};`,
    // Windows looks for a program in the directory first, so that must not be the project.
    "const url = spawnSync(command[0], [...command.slice(1), '--plugin'], { cwd: '/', encoding: 'utf8', windowsHide: true }).stdout?.trim();",
    'const plugin = url ? (await import(url)).default : undefined;',
    lastLine,
    '',
  ].join('\n');
}
