import { join } from 'node:path';
import { type ClientSetup, SERVER_NAME } from '../setup.js';
import { cursor } from './hooks.js';

const EVENTS = ['sessionStart', 'sessionEnd', 'beforeSubmitPrompt', 'preToolUse', 'postToolUse', 'stop'];

export const cursorSetup: ClientSetup = {
  id: cursor.id,
  title: 'Cursor',
  commands: ['cursor', 'cursor-agent'],
  files({ userHome, project }) {
    const folder = join(project ?? userHome, '.cursor');
    return { folder, server: [join(folder, 'mcp.json')], hooks: join(folder, 'hooks.json') };
  },
  server: {
    under: 'mcpServers',
    envKey: 'env',
    entry: ({ node, program }) => ({ type: 'stdio', command: node, args: [program] }),
  },
  hooks: { grouped: false, version: 1, list: (command) => EVENTS.map((event) => ({ event, handler: { command } })) },
  next: () => [`Restart Cursor, and enable the server ${SERVER_NAME} in its MCP settings if it asks.`],
};
