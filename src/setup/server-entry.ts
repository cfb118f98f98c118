import { existsSync } from 'node:fs';
import { isRecord } from '../base/files.js';
import { type ClientSetup, type ConfigScope, SERVER_NAME } from '../clients/client-setup.js';
import { about, ConfigFile } from './client-file.js';
import type { Path } from './formats/document.js';
import { type Launch, serverCommand } from './launch.js';

/** A server's entry as a file has it now. */
export interface Registered {
  /** The command and its arguments. Empty for a server that is reached by URL. */
  words: string[];
  env: Record<string, unknown>;
  switchedOff: boolean;
}

const pathOf = (client: ClientSetup): Path => [client.server.under, SERVER_NAME];

export function registeredIn(file: ConfigFile, client: ClientSetup): Registered | undefined {
  const entry = file.document.get(pathOf(client));
  if (!isRecord(entry)) return undefined;
  const env = entry[client.server.envKey];
  return {
    words: [entry.command, entry.args].flat().filter((word) => typeof word === 'string'),
    env: isRecord(env) ? env : {},
    switchedOff: entry.enabled === false || entry.disabled === true,
  };
}

function readRegistered(path: string, client: ClientSetup): Registered | undefined {
  return about(path, () => registeredIn(new ConfigFile(path), client));
}

/** The file that has our entry, or else the one that it should go into. */
export function serverFile(client: ClientSetup, where: ConfigScope): string {
  const { server } = client.files(where);
  const existing = server.filter((path) => existsSync(path));
  return existing.find((path) => readRegistered(path, client)) ?? existing[0] ?? server.at(-1) ?? '';
}

export function findRegistered(client: ClientSetup, where: ConfigScope): Registered | undefined {
  return readRegistered(serverFile(client, where), client);
}

function isRemote(file: ConfigFile, client: ClientSetup): boolean {
  return ['url', 'httpUrl'].some((key) => file.document.get([...pathOf(client), key]) !== undefined);
}

/** Keys that the person added to the entry stay. */
export function addServer(file: ConfigFile, client: ClientSetup, launch: Launch): void {
  if (isRemote(file, client))
    throw new Error(`it has a server "${SERVER_NAME}" with a URL, which setup does not replace`);
  const { entry, envKey, defaults } = client.server;
  const found = file.document.get(pathOf(client));
  const old = isRecord(found) ? found : {};
  const ours = entry(serverCommand(launch));
  const wanted = { ...ours, ...defaults, ...old, ...ours };
  if (Array.isArray(old.env_vars) && Array.isArray(wanted.env_vars)) {
    wanted.env_vars = [...new Set([...old.env_vars, ...wanted.env_vars])];
  }
  if (Object.keys(launch.env).length > 0 || envKey in old) wanted[envKey] = launch.env;
  file.add(pathOf(client), wanted);
}

export function removeServer(file: ConfigFile, client: ClientSetup): void {
  if (!isRemote(file, client)) file.take(pathOf(client));
}
