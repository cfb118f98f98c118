import { join } from 'node:path';
import { type ClientSetup, placeholder, SERVER_NAME, STDIO_SERVER } from '../client-setup.js';
import { cursor } from './hooks.js';
import { WORKSPACE_VARIABLE } from './workspace.js';

/** Not `sessionEnd`. A chat's end is not the agent's: all chats of a window share its server. */
const EVENTS = [
  'sessionStart',
  'beforeSubmitPrompt',
  'postToolUse',
  'postToolUseFailure',
  'afterAgentResponse',
  'stop',
];
const CHECKED_TOOLS = [...cursor.tools.edit, ...cursor.tools.shell];

export const cursorSetup: ClientSetup = {
  id: cursor.id,
  title: 'Cursor',
  commands: ['cursor', 'cursor-agent'],
  files({ userHome, project }) {
    const folder = join(project ?? userHome, '.cursor');
    return { folder, server: [join(folder, 'mcp.json')], hooks: join(folder, 'hooks.json') };
  },
  json: { comments: true, trailingCommas: true },
  server: { ...STDIO_SERVER, env: { [WORKSPACE_VARIABLE]: placeholder('workspaceFolder') } },
  hooks: {
    grouped: false,
    version: 1,
    list: ({ line: command }) => [
      ...EVENTS.map((event) => ({ event, handler: { command } })),
      { event: 'preToolUse', handler: { command, matcher: CHECKED_TOOLS.join('|') } },
    ],
  },
  next: () => [`Restart Cursor, and enable the server ${SERVER_NAME} in its MCP settings if it asks.`],
};
