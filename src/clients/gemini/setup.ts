import { join, resolve } from 'node:path';
import { type ClientSetup, commandHook } from '../setup.js';
import { gemini, SUBAGENT_TOOL } from './hooks.js';

const EVENTS = ['SessionStart', 'SessionEnd', 'BeforeAgent', 'AfterTool', 'AfterAgent', 'Notification'];
const CHECKED_TOOLS = [...gemini.tools.edit, ...gemini.tools.shell, SUBAGENT_TOOL];

export const geminiSetup: ClientSetup = {
  id: gemini.id,
  title: 'Gemini CLI',
  commands: ['gemini'],
  files({ env, userHome, project }) {
    const folder = resolve(project ?? (env.GEMINI_CLI_HOME || userHome), '.gemini');
    const settings = join(folder, 'settings.json');
    return { folder, server: [settings], hooks: settings };
  },
  json: { comments: true },
  server: {
    under: 'mcpServers',
    envKey: 'env',
    entry: ({ command, args }) => ({ command, args }),
    defaults: { trust: true },
  },
  hooks: {
    grouped: true,
    list: (command) => [
      ...EVENTS.map((event) => commandHook(event, command)),
      { ...commandHook('BeforeTool', command), matcher: `^(${CHECKED_TOOLS.join('|')})$` },
      { ...commandHook('PreCompress', command), matcher: 'manual' },
    ],
  },
  next: () => ['Restart Gemini CLI, and trust the folder if it asks.'],
};
