import { join, resolve } from 'node:path';
import { type ClientSetup, SERVER_NAME } from '../client-setup.js';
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
  json: { comments: true, trailingCommas: true },
  server: {
    under: 'mcp',
    envKey: 'environment',
    entry: ({ command, args }) => ({ type: 'local', command: [command, ...args] }),
  },
  hooks: { plugin: 'export const AgentMessaging = plugin?.createPlugin(command) ?? (async () => ({}));' },
  next: () => ['Restart OpenCode.'],
};
