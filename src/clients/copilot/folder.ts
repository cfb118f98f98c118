import { join, resolve } from 'node:path';

/** Where Copilot keeps the user's configuration and sessions. */
export function copilotFolder(env: NodeJS.ProcessEnv, userHome: string): string {
  return resolve(env.COPILOT_HOME || join(userHome, '.copilot'));
}
