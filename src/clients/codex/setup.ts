import { join, resolve } from 'node:path';
import { type ClientSetup, commandHook, toolHook } from '../setup.js';
import { codex } from './hooks.js';
import { codexWaker } from './waker.js';

/** Codex gives a server only the variables that are named. */
const PASSED_ON = [
  'AGENT_MESSAGING_HOME',
  'AGENT_MESSAGING_NAME',
  'AGENT_MESSAGING_URL',
  codexWaker.variable,
  'AGENT_MESSAGING_WAKE_LIMIT',
  'MCP_MESSAGE_RETENTION_LIMIT',
];

const TOOL_FIELDS = ['tool_name', 'tool_input'];

export const codexSetup: ClientSetup = {
  id: codex.id,
  title: 'Codex',
  commands: ['codex'],
  wakeVariable: codexWaker.variable,
  files({ env, userHome, project }) {
    const folder = project ? join(project, '.codex') : resolve(env.CODEX_HOME || join(userHome, '.codex'));
    return { folder, server: [join(folder, 'config.toml')], hooks: join(folder, 'hooks.json') };
  },
  json: {},
  server: {
    under: 'mcp_servers',
    envKey: 'env',
    entry: ({ command, args }) => ({ command, args, env_vars: PASSED_ON }),
  },
  hooks: {
    grouped: true,
    trustsByPosition: true,
    // Codex asks the person to trust a hook again whenever it changes, so keep these stable. A field that an event
    // lacks fails its hook, but one that is null does not.
    list: (command) => [
      toolHook('codex', 'SessionStart', ['source']),
      toolHook('codex', 'UserPromptSubmit', ['prompt']),
      // The shell has an entry of its own, so that the one for edits stays as earlier versions wrote it, and trusted.
      { ...toolHook('codex', 'PreToolUse', TOOL_FIELDS), matcher: codex.tools.edit.join('|') },
      { ...toolHook('codex', 'PreToolUse', TOOL_FIELDS), matcher: codex.tools.shell.join('|') },
      toolHook('codex', 'PermissionRequest', TOOL_FIELDS),
      toolHook('codex', 'PostToolUse', ['tool_name']),
      toolHook('codex', 'Stop', ['last_assistant_message']),
      toolHook('codex', 'Interrupt'),
      commandHook('SessionEnd', command),
    ],
  },
  next: (local) => [
    local ? 'Restart Codex and trust this project.' : 'Restart Codex.',
    'Trust each of the hooks in Codex (/hooks). Until then it skips them without a word.',
  ],
};
