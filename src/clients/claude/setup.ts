import { join, resolve } from 'node:path';
import {
  type ClientSetup,
  commandHook,
  type Hook,
  type HookCommand,
  placeholder,
  SERVER_NAME,
  STDIO_SERVER,
  toolHook,
} from '../client-setup.js';
import { disabledByEither, settingsFilesWithLocal } from '../obstacles.js';
import { claude } from './hooks.js';

const TOOL_FIELDS = ['agent_id', 'tool_name'];
const CALL_FIELDS = [...TOOL_FIELDS, 'tool_use_id'];
const WRITING_TOOLS = [...claude.tools.edit, ...claude.tools.shell];

/** Only what says which file or command it is. The whole input of a `Write` can be megabytes. */
const SHORT_INPUT = {
  tool_input: Object.fromEntries(
    ['file_path', 'notebook_path', 'command'].map((field) => [field, placeholder(`tool_input.${field}`)]),
  ),
};

/** A batch may go on long after one of its calls has ended. Of a call's output, which can be huge, this takes one field. */
function afterCall(event: string): Hook {
  const tool_response = { backgroundTaskId: placeholder('tool_response.backgroundTaskId') };
  return {
    ...toolHook('claude', event, CALL_FIELDS, { ...SHORT_INPUT, tool_response, ends_call_only: true }),
    matcher: [...WRITING_TOOLS, ...claude.tools.read].join('|'),
  };
}

/** On Windows the shell is Git Bash or PowerShell, whichever is installed, so there the hook is started without one. */
function started(event: string, hook: HookCommand, more: Record<string, unknown> = {}): Hook {
  const { command, args } = hook;
  return commandHook(event, hook, hook.shell === 'powershell' ? { ...more, command, args } : more);
}

export const claudeSetup: ClientSetup = {
  id: claude.id,
  title: 'Claude Code',
  commands: ['claude'],
  files({ env, userHome, project }) {
    const folder = project ? join(project, '.claude') : resolve(env.CLAUDE_CONFIG_DIR || join(userHome, '.claude'));
    const server = project ? join(project, '.mcp.json') : resolve(env.CLAUDE_CONFIG_DIR || userHome, '.claude.json');
    return { folder, server: [server], hooks: join(folder, 'settings.json') };
  },
  json: {},
  server: STDIO_SERVER,
  hooks: {
    grouped: true,
    obstacles: { files: settingsFilesWithLocal, find: ({ setting }) => disabledByEither(setting('disableAllHooks')) },
    allow: { path: ['permissions', 'allow'], item: `mcp__${SERVER_NAME}` },
    list: (command) => [
      // The server is not connected yet when a session starts.
      started('SessionStart', command),
      started('SessionEnd', command),
      started('FileChanged', command, { asyncRewake: true }),
      // Commands, so that a session whose server is turned off is still woken, given its mail, and known to be idle.
      started('UserPromptSubmit', command),
      started('Stop', command),
      started('StopFailure', command),
      // An edit's text tells its change from one that someone else makes while it waits for permission.
      {
        ...toolHook('claude', 'PreToolUse', [...CALL_FIELDS, 'tool_input']),
        matcher: [...WRITING_TOOLS, 'ExitWorktree'].join('|'),
      },
      // A subagent's call of our tools is stamped with its id, and the stamped input replaces the whole of the old one.
      { ...toolHook('claude', 'PreToolUse', [...TOOL_FIELDS, 'tool_input']), matcher: `mcp__${SERVER_NAME}__.*` },
      toolHook('claude', 'PermissionRequest', TOOL_FIELDS, SHORT_INPUT),
      afterCall('PostToolUse'),
      afterCall('PostToolUseFailure'),
      toolHook('claude', 'PostToolBatch', ['agent_id']),
      toolHook('claude', 'SubagentStop', ['agent_id']),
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
