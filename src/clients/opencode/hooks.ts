// OpenCode has no hooks of its own. Our plugin (plugin.ts) runs the hook command, and reads the result as it is.

import { type Client, USUAL_WAIT_SECONDS } from '../client.js';
import { isInSight, PLUGIN_EVENTS, readCommonFields, writeForPlugin } from '../common.js';

export const opencode: Client = {
  id: 'opencode',
  name: 'opencode',
  plugin: 'plugin/main.js',
  mcpName: /^opencode$/,
  // It cuts a server's result at 50 KiB or 2,000 lines, after the plugin has added the text of up to two hooks.
  limits: { hook: { bytes: 10_000, lines: 400 }, result: { bytes: 31_000, lines: 1200 } },
  longestWaitSeconds: USUAL_WAIT_SECONDS,
  cancelsFinishedCalls: true,
  link: 'session',
  watchesBell: true,
  shellVariables: ['OPENCODE_PID'],
  tools: { edit: ['write', 'edit', 'multiedit', 'apply_patch', 'patch'], shell: ['bash'], read: ['read'] },
  sessionArgument: 'sessionID',
  readHook(payload) {
    const event = readCommonFields(payload, PLUGIN_EVENTS);
    // If mail prevents a stop, the prompt that follows says who wrote.
    const line = isInSight(event) && event.kind !== 'stop' && event.cause !== 'compact';
    return { ...event, shows: { line, title: payload.shows_title === true } };
  },
  writeHook: writeForPlugin,
};
