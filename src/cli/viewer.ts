import { CLIENTS } from '../clients/index.js';
import type { Viewer } from '../core/config/viewer.js';

/** The last two are conventions that other clients follow. */
const AGENT_SHELL_VARIABLES = [...CLIENTS.flatMap(({ shellVariables }) => shellVariables), 'AI_AGENT', 'AGENT'];

/** Who reads a command's output. A terminal proves nothing: some clients run commands in one, and people use pipes. */
export function viewerOf(env: NodeJS.ProcessEnv): Viewer {
  return AGENT_SHELL_VARIABLES.some((name) => env[name]) ? 'agent' : 'person';
}
