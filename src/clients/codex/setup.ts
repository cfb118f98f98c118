import { join, resolve } from 'node:path';
import { type ClientSetup, commandHook, toolHook } from '../client-setup.js';
import { switchedOff } from '../obstacles.js';
import { codex } from './hooks.js';
import { codexWaker } from './queue.js';
import { untrustedHooks } from './trust.js';

/** Codex gives a server only the variables that are named. */
const PASSED_ON = [
  'AGENT_MESSAGING_HOME',
  'AGENT_MESSAGING_NAME',
  'AGENT_MESSAGING_URL',
  codexWaker.variable,
  'AGENT_MESSAGING_WAKE_LIMIT',
  'MCP_MESSAGE_RETENTION_LIMIT',
  // `codex queue` finds the thread to wake by these.
  'CODEX_HOME',
  'CODEX_SQLITE_HOME',
  // Git's settings. It trusts a repository of the user who ran sudo.
  ...['COUNT', 'PARAMETERS', 'GLOBAL', 'SYSTEM', 'NOSYSTEM'].map((name) => `GIT_CONFIG_${name}`),
  'XDG_CONFIG_HOME',
  'SUDO_UID',
  // What completes an address of PostgreSQL.
  ...['HOST', 'PORT', 'USER', 'DATABASE', 'PASSWORD', 'PASSFILE', 'OPTIONS'].map((name) => `PG${name}`),
  ...['SSLMODE', 'SSLROOTCERT', 'SSLNEGOTIATION', 'CHANNELBINDING'].map((name) => `PG${name}`),
  'SSL_CERT_FILE',
  'NODE_EXTRA_CA_CERTS',
];

/** Codex takes no pattern, so git's numbered settings are named one by one: eight, or as many as this shell has. */
function numberedGitSettings(): string[] {
  const inShell = Object.keys(process.env).filter((name) => name.startsWith('GIT_CONFIG_KEY_')).length;
  return Array.from({ length: Math.max(8, inShell) }, (_, index) => [
    `GIT_CONFIG_KEY_${index}`,
    `GIT_CONFIG_VALUE_${index}`,
  ]).flat();
}

const TOOL_FIELDS = ['tool_name', 'tool_input'];
const CALL_FIELDS = [...TOOL_FIELDS, 'tool_use_id'];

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
    entry: ({ command, args }) => ({ command, args, env_vars: [...PASSED_ON, ...numberedGitSettings()] }),
  },
  hooks: {
    grouped: true,
    trustsByPosition: true,
    obstacles: {
      files: (...folders) => folders.map((folder) => join(folder, 'config.toml')),
      find(found) {
        const feature = ['hooks', 'codex_hooks'].flatMap((name) => found.setting('features', name));
        return switchedOff(feature, false) ?? untrustedHooks(found);
      },
    },
    // Codex asks the person to trust a hook again whenever it changes, so keep these stable. A field that an event
    // lacks fails its hook, but one that is null does not.
    list: (command) => [
      toolHook('codex', 'SessionStart', ['source']),
      toolHook('codex', 'UserPromptSubmit', ['prompt']),
      {
        ...toolHook('codex', 'PreToolUse', CALL_FIELDS),
        matcher: [...codex.tools.edit, ...codex.tools.shell].join('|'),
      },
      toolHook('codex', 'PermissionRequest', TOOL_FIELDS),
      // Not `tool_response`: it holds a command's output, and not its status.
      toolHook('codex', 'PostToolUse', CALL_FIELDS),
      toolHook('codex', 'Stop', ['last_assistant_message']),
      toolHook('codex', 'SubagentStop', ['agent_id']),
      toolHook('codex', 'Interrupt'),
      // A command, so that it ends the session's calls even if the server has gone.
      commandHook('SessionEnd', command),
    ],
  },
  next: (local) => [
    local ? 'Restart Codex and trust this project.' : 'Restart Codex.',
    'Trust each of the hooks in Codex (/hooks). Until then it skips them without a word.',
  ],
};
