// OpenCode has no hooks of its own. Our plugin (src/plugin) runs the hook command, and reads the result as it is.
import { type Client, COMMON_EVENTS, readCommonFields, USUAL_WAIT_SECONDS } from '../client.js';

export const opencode: Client = {
  id: 'opencode',
  name: 'opencode',
  mcpName: /^opencode$/,
  longestWaitSeconds: USUAL_WAIT_SECONDS,
  cancelsFinishedCalls: true,
  link: 'session',
  watchesBell: true,
  readHook: (payload) => readCommonFields(payload, { ...COMMON_EVENTS, Wake: 'wake' }),
  writeHook: (_event, result) => ({ json: Object.values(result).some(Boolean) ? { ...result } : undefined }),
};
