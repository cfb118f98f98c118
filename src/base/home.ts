import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { absolutePath } from './paths.js';

export const usualHome = (): string => join(homedir(), '.agent-messaging');

/** The folder of the store, the journals and the settings. */
export function homeOf(env: NodeJS.ProcessEnv, cwd: string): string {
  return resolve(absolutePath(env.AGENT_MESSAGING_HOME || usualHome(), cwd));
}
