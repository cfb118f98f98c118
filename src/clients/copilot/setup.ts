import { join, resolve } from 'node:path';
import {
  type ClientSetup,
  commandHook,
  type Hook,
  type HookCommand,
  SERVER_NAME,
  STDIO_SERVER,
} from '../client-setup.js';
import { disabledByEither, settingsFilesWithLocal } from '../obstacles.js';
import { copilot, EVENTS, OUR_TOOLS, PERMISSION_PROMPT } from './hooks.js';

const CHECKED_TOOLS = [...copilot.tools.edit, ...copilot.tools.shell, OUR_TOOLS];

/** Copilot denies a tool if the hook before it fails, as that would once the program is gone. */
const NEVER_FAIL = '; exit 0';

function hookFor(event: string, command: HookCommand): Hook {
  if (event === 'Notification') return commandHook(event, command, { matcher: PERMISSION_PROMPT });
  if (event !== 'PreToolUse') return commandHook(event, command);
  return commandHook(event, { ...command, line: command.line + NEVER_FAIL }, { matcher: CHECKED_TOOLS.join('|') });
}

export const copilotSetup: ClientSetup = {
  id: copilot.id,
  title: 'Copilot CLI',
  commands: ['copilot'],
  // Not a file in `hooks/`, since VS Code and Copilot's cloud agent run those too.
  files({ env, userHome, project }) {
    const folder = project
      ? join(project, '.github', 'copilot')
      : resolve(env.COPILOT_HOME || join(userHome, '.copilot'));
    const server = project ? join(project, '.github', 'mcp.json') : join(folder, 'mcp-config.json');
    return { folder, server: [server], hooks: join(folder, 'settings.json') };
  },
  json: { comments: true, trailingCommas: true },
  projectJson: {},
  server: { ...STDIO_SERVER, defaults: { tools: ['*'], timeout: (copilot.longestWaitSeconds + 10) * 1000 } },
  hooks: {
    grouped: false,
    suffix: NEVER_FAIL,
    obstacles: {
      files: settingsFilesWithLocal,
      // The user's switch turns off only the hooks in the user's file.
      find: (found) =>
        disabledByEither(
          found.setting('disableAllHooks').filter(({ isUsers, file }) => !isUsers || file === found.file),
        ),
    },
    list: (command) => Object.keys(EVENTS).map((event) => hookFor(event, command)),
  },
  next: (local) => [
    'Restart Copilot CLI, and trust the folder if it asks.',
    ...(local
      ? [`If the project has a .mcp.json, Copilot reads only that: copy the server ${SERVER_NAME} into it.`]
      : []),
  ],
};
