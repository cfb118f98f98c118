import { join, resolve } from 'node:path';
import { expandHome } from '../../base/paths.js';
import { type ClientSetup, SERVER_NAME, USUAL_SERVER } from '../client-setup.js';
import { pi } from './hooks.js';

export const piSetup: ClientSetup = {
  id: pi.id,
  title: 'pi',
  commands: ['pi'],
  files({ env, userHome, project }) {
    const folder = join(project ?? userHome, '.pi');
    const moved = expandHome(env.PI_CODING_AGENT_DIR ?? '', userHome);
    const config = project ? folder : resolve(moved || join(folder, 'agent'));
    return { folder, server: [join(config, 'mcp.json')], hooks: join(config, 'extensions', `${SERVER_NAME}.js`) };
  },
  json: {},
  server: {
    ...USUAL_SERVER,
    // Otherwise the model can reach our tools only from a script, after searching for them.
    defaults: { exposure: 'direct' },
  },
  hooks: { plugin: 'export default plugin?.createPlugin(command) ?? (() => {});' },
  next: (local) => [local ? 'Restart pi in this folder, and trust the project when it asks.' : 'Restart pi.'],
};
