import { join, resolve } from 'node:path';
import { type ClientSetup, pluginOf, SERVER_NAME } from '../setup.js';
import { opencode } from './hooks.js';

export const opencodeSetup: ClientSetup = {
  id: opencode.id,
  title: 'OpenCode',
  commands: ['opencode'],
  files({ env, userHome, project }) {
    const folder = project
      ? join(project, '.opencode')
      : resolve(env.XDG_CONFIG_HOME || join(userHome, '.config'), 'opencode');
    const server = ['opencode.jsonc', 'opencode.json'].map((name) => join(project ?? folder, name));
    return { folder, server, hooks: join(folder, 'plugins', `${SERVER_NAME}.js`) };
  },
  server: {
    under: 'mcp',
    envKey: 'environment',
    entry: ({ node, program }) => ({ type: 'local', command: [node, program] }),
  },
  hooks: {
    plugin: (program, hookCommand) =>
      [
        '// Written by `agent-messaging setup`, which replaces any changes.',
        `import plugin from ${JSON.stringify(pluginOf(program))};`,
        `export const AgentMessaging = plugin.createPlugin(${JSON.stringify(hookCommand)});`,
        '',
      ].join('\n'),
  },
  next: () => ['Restart OpenCode.'],
};
