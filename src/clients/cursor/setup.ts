import { join } from 'node:path';
import { type Client, SERVER_NAME } from '../setup.js';

const EVENTS = ['sessionStart', 'sessionEnd', 'beforeSubmitPrompt', 'preToolUse', 'postToolUse', 'stop'];

export const cursor: Client = {
  id: 'cursor',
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
