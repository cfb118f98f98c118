import { join, resolve } from 'node:path';
import { type ClientSetup, commandHook, USUAL_SERVER } from '../client-setup.js';
import { type Installation, type Obstacle, settingsFiles, switchedOff } from '../obstacles.js';
import { gemini, SUBAGENT_TOOL } from './hooks.js';

const EVENTS = ['SessionStart', 'SessionEnd', 'BeforeAgent', 'AfterTool', 'AfterAgent', 'Notification'];
const CHECKED_TOOLS = [...gemini.tools.edit, ...gemini.tools.shell, SUBAGENT_TOOL];

/** `/hooks disable` lists a hook by its name, or else by its command. The lists of all files count. */
function disabledHook({ hooks, setting }: Installation): Obstacle | undefined {
  const names = hooks.map(({ handler }) => handler.name || handler.command);
  const list = setting('hooksConfig', 'disabled').find(({ value }) =>
    [value].flat().some((name) => names.includes(name)),
  );
  if (!list) return undefined;
  const detail = `its hooks do not run: hooksConfig.disabled lists them in ${list.file}`;
  return { status: 'fail', detail, fix: 'Take them off that list, and restart the client.' };
}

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
  server: { ...USUAL_SERVER, defaults: { trust: true } },
  hooks: {
    grouped: true,
    obstacles: {
      files: settingsFiles,
      find: (found) => switchedOff(found.setting('hooksConfig', 'enabled'), false) ?? disabledHook(found),
    },
    list: (command) => [
      ...EVENTS.map((event) => commandHook(event, command)),
      { ...commandHook('BeforeTool', command), matcher: `^(${CHECKED_TOOLS.join('|')})$` },
      { ...commandHook('PreCompress', command), matcher: 'manual' },
    ],
  },
  next: () => ['Restart Gemini CLI, and trust the folder if it asks.'],
};
