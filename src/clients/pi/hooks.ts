// pi has no hooks of its own. Our extension (extension.ts) runs the hook command, and reads the result as it is.

import { type Client, USUAL_WAIT_SECONDS } from '../client.js';
import { PLUGIN_EVENTS, readCommonFields, textOf, writeForPlugin } from '../common.js';
import { piFiles } from './path-tidying.js';

export const pi: Client = {
  id: 'pi',
  name: 'pi',
  plugin: 'pi/main.js',
  mcpName: /^pi$/,
  // The extension adds a hook's text after pi has cut the result.
  limits: { hook: { characters: 10_000 }, result: { bytes: 20 * 1024 } },
  longestWaitSeconds: USUAL_WAIT_SECONDS,
  watchesBell: true,
  hidesInstructions: true,
  shellVariables: ['PI_SESSION_ID', 'PI_CODING_AGENT'],
  tools: { edit: ['write', 'edit'], shell: ['bash', 'powershell'], read: ['read'] },
  filesMeant: piFiles,
  readHook(payload) {
    const event = readCommonFields(payload, PLUGIN_EVENTS);
    const hasScreen = payload.has_ui === true;
    return {
      ...event,
      version: textOf(payload.version),
      mute: payload.mute === true,
      shows: { line: hasScreen, title: hasScreen },
    };
  },
  writeHook: writeForPlugin,
};
