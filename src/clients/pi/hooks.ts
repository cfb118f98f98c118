// pi has no hooks of its own. Our extension (extension.ts) runs the hook command, and reads the result as it is.

import type { Client, Payload } from '../client.js';
import { USUAL_WAIT_SECONDS } from '../client.js';
import { PLUGIN_EVENTS, readCommonFields, textOf, writeForPlugin } from '../common.js';

const UNUSUAL_SPACES = /[\u00A0\u2000-\u200A\u202F\u205F\u3000]/g;

/** pi tidies a path before it writes, so "@cart.ts" changes cart.ts. */
function withTidyPath(input: Payload | undefined): Payload | undefined {
  const path = textOf(input?.path);
  return path ? { ...input, path: path.replace(UNUSUAL_SPACES, ' ').replace(/^@/, '') } : input;
}

export const pi: Client = {
  id: 'pi',
  name: 'pi',
  plugin: 'pi/main.js',
  mcpName: /^pi$/,
  longestWaitSeconds: USUAL_WAIT_SECONDS,
  watchesBell: true,
  hidesInstructions: true,
  tools: { edit: ['write', 'edit'], shell: ['bash', 'powershell'] },
  readHook(payload) {
    const event = readCommonFields(payload, PLUGIN_EVENTS);
    const hasScreen = payload.has_ui === true;
    return {
      ...event,
      toolInput: withTidyPath(event.toolInput),
      mute: payload.mute === true,
      shows: { line: hasScreen, title: hasScreen },
    };
  },
  writeHook: writeForPlugin,
};
