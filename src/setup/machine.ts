// What is installed here: this program, and the clients.

import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import { Refusal } from '../base/errors.js';
import { realPath } from '../base/paths.js';
import { system } from '../base/system/index.js';
import type { ClientSetup, Surroundings } from '../clients/setup.js';
import type { Settings } from '../core/config/settings.js';
import type { Launch } from './launch.js';
import { nodeForEntries } from './node-finder.js';

/** Clients filter the environment, so these go into the server's entry. A name does not: every agent would ask for it. */
const CARRIED = ['MCP_MESSAGE_RETENTION_LIMIT', 'AGENT_MESSAGING_WAKE_LIMIT'];

export function surroundings(project?: string): Surroundings {
  return { env: process.env, userHome: homedir(), project };
}

/** Absolute paths, because a client's PATH may have another Node or none. */
export function thisLaunch({ home }: Settings): Launch {
  const program = realPath(process.argv[1] ?? '');
  if (program.endsWith('.ts'))
    throw new Refusal('unavailable', 'Clients need the built program.', 'Run `npm run build`, then `npm start`.');
  const env = Object.fromEntries(CARRIED.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : [])));
  return {
    node: nodeForEntries(),
    program,
    env: process.env.AGENT_MESSAGING_HOME ? { AGENT_MESSAGING_HOME: home, ...env } : env,
  };
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

export function findOnPath(command: string): string | undefined {
  const names = system.programNames(command);
  return (process.env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => isAbsolute(folder))
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .find(isExecutable);
}

function isOnPath(client: ClientSetup): boolean {
  return client.commands.some(findOnPath);
}

export function isInstalled(client: ClientSetup): boolean {
  const { folder, server } = client.files(surroundings());
  return isOnPath(client) || [folder, ...server].some((path) => existsSync(path));
}
