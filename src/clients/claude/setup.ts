import { join, resolve } from 'node:path';
import { type ClientSetup, commandHook, SERVER_NAME, toolHook } from '../setup.js';
import { claude } from './hooks.js';

export const claudeSetup: ClientSetup = {
  id: claude.id,
  title: 'Claude Code',
  commands: ['claude'],
  files({ env, userHome, project }) {
    const folder = project ? join(project, '.claude') : resolve(env.CLAUDE_CONFIG_DIR || join(userHome, '.claude'));
    const server = project ? join(project, '.mcp.json') : resolve(env.CLAUDE_CONFIG_DIR || userHome, '.claude.json');
    return { folder, server: [server], hooks: join(folder, 'settings.json') };
  },
  server: {
    under: 'mcpServers',
    envKey: 'env',
    entry: ({ node, program }) => ({ type: 'stdio', command: node, args: [program] }),
  },
  hooks: {
    grouped: true,
    offSwitch: 'disableAllHooks',
    allow: { path: ['permissions', 'allow'], item: `mcp__${SERVER_NAME}` },
    list: (command) => [
      // The server is not connected yet when a session starts.
      commandHook('SessionStart', command),
      commandHook('SessionEnd', command),
      commandHook('FileChanged', command, { asyncRewake: true }),
      toolHook('claude', 'UserPromptSubmit', 'prompt'),
      {
        ...toolHook('claude', 'PreToolUse', 'agent_id', 'cwd', 'tool_name', 'tool_input'),
        matcher: [...claude.tools.edit, `mcp__${SERVER_NAME}__.*`].join('|'),
      },
      toolHook('claude', 'PostToolBatch', 'agent_id'),
      toolHook('claude', 'Stop', 'agent_id'),
    ],
  },
  next: (local) =>
    local
      ? [
          'Restart Claude Code in this very folder: in a subfolder it skips the hooks.',
          `Trust the folder and approve the server ${SERVER_NAME} when it asks.`,
        ]
      : ['Restart Claude Code.'],
};
