// What is installed here: this program, and the clients.

import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { Refusal } from '../base/errors.js';
import { realPath } from '../base/paths.js';
import { findOnPath } from '../base/programs.js';
import type { ClientSetup, ConfigScope } from '../clients/client-setup.js';
import type { Settings } from '../core/config/settings.js';
import type { Launch } from './launch.js';
import { nodeForEntries } from './node-finder.js';

/** Clients filter the environment, so these go into the server's entry. A name does not: every agent would ask for it. */
const CARRIED = ['MCP_MESSAGE_RETENTION_LIMIT', 'AGENT_MESSAGING_WAKE_LIMIT'];

/** Gemini CLI withholds this variable, and without it `sslmode=require` checks no certificate. */
function rootCertificate(): Record<string, string> {
  const root = process.env.PGSSLROOTCERT;
  return root ? { PGSSLROOTCERT: root === 'system' ? root : resolve(root) } : {};
}

export function surroundings(project?: string): ConfigScope {
  return { env: process.env, userHome: homedir(), project };
}

export const thisProgram = (): string => realPath(process.argv[1] ?? '');

/** Absolute paths, because a client's PATH may have another Node or none. */
export function thisLaunch({ home }: Settings): Launch {
  const program = thisProgram();
  if (program.endsWith('.ts'))
    throw new Refusal('unavailable', 'Clients need the built program.', 'Run `npm run build`, then `npm start`.');
  const env = Object.fromEntries(CARRIED.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : [])));
  return {
    node: nodeForEntries(),
    program,
    env: { ...(process.env.AGENT_MESSAGING_HOME && { AGENT_MESSAGING_HOME: home }), ...env, ...rootCertificate() },
  };
}

function isOnPath(client: ClientSetup): boolean {
  return client.commands.some(findOnPath);
}

export function isInstalled(client: ClientSetup): boolean {
  const { folder, server } = client.files(surroundings());
  return isOnPath(client) || [folder, ...server].some((path) => existsSync(path));
}
