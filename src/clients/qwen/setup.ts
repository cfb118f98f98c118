import { join, resolve } from 'node:path';
import { expandHome } from '../../base/paths.js';
import {
  type ClientSetup,
  commandHook,
  type Hook,
  type HookCommand,
  SERVER_NAME,
  USUAL_SERVER,
} from '../client-setup.js';
import { settingsFiles, switchedOff } from '../obstacles.js';
import { IDLE, qwen, SUBAGENT_TOOL } from './hooks.js';

const EVENTS = [
  'SessionStart',
  'SessionEnd',
  'UserPromptSubmit',
  'PermissionRequest',
  'PostToolBatch',
  'Stop',
  'StopFailure',
  'SubagentStop',
];
const CHECKED_TOOLS = [...qwen.tools.edit, ...qwen.tools.shell, SUBAGENT_TOOL];

/** On Windows Qwen would choose cmd or Git Bash, and the command is quoted for PowerShell. */
function shellHook(event: string, command: HookCommand): Hook {
  return commandHook(event, command, command.shell === 'powershell' ? { shell: 'powershell' } : {});
}

export const qwenSetup: ClientSetup = {
  id: qwen.id,
  title: 'Qwen Code',
  commands: ['qwen'],
  files({ env, userHome, project }) {
    // Qwen expands a leading ~ itself.
    const home = expandHome(env.QWEN_HOME || '~/.qwen', userHome);
    const folder = project ? join(project, '.qwen') : resolve(home);
    const settings = join(folder, 'settings.json');
    return { folder, server: [settings], hooks: settings };
  },
  json: { comments: true },
  server: {
    ...USUAL_SERVER,
    // Without `alwaysLoadTools` the model has to search for a tool before it can call it.
    defaults: { trust: true, alwaysLoadTools: true },
  },
  hooks: {
    grouped: true,
    obstacles: { files: settingsFiles, find: ({ setting }) => switchedOff(setting('disableAllHooks'), true) },
    list: (command) => [
      ...EVENTS.map((event) => shellHook(event, command)),
      { ...shellHook('Notification', command), matcher: IDLE },
      { ...shellHook('PreToolUse', command), matcher: `^(${CHECKED_TOOLS.join('|')})$` },
    ],
  },
  next: (local) =>
    local
      ? [`Restart Qwen Code in this very folder, and approve the server ${SERVER_NAME} when it asks.`]
      : ['Restart Qwen Code.'],
};
