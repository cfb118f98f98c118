import { dirname, join } from 'node:path';
import { excerpt } from '../base/text.js';
import { claude } from './claude/hooks.js';
import { claudeSetup } from './claude/setup.js';
import {
  CAREFUL_LIMITS,
  type Caller,
  type Client,
  type ClientProfile,
  type HookEvent,
  type Payload,
  SUBAGENT_ARGUMENT,
  USUAL_WAIT_SECONDS,
} from './client.js';
import type { ClientSetup } from './client-setup.js';
import { codex } from './codex/hooks.js';
import { codexSetup } from './codex/setup.js';
import { textOf } from './common.js';
import { copilot } from './copilot/hooks.js';
import { copilotSetup } from './copilot/setup.js';
import { cursor } from './cursor/hooks.js';
import { cursorSetup } from './cursor/setup.js';
import { gemini } from './gemini/hooks.js';
import { geminiSetup } from './gemini/setup.js';
import { opencode } from './opencode/hooks.js';
import { opencodeSetup } from './opencode/setup.js';
import { pi } from './pi/hooks.js';
import { piSetup } from './pi/setup.js';
import { qwen } from './qwen/hooks.js';
import { qwenSetup } from './qwen/setup.js';

export const CLIENTS: Client[] = [claude, codex, gemini, opencode, cursor, copilot, pi, qwen];

export const SETUPS: ClientSetup[] = [
  claudeSetup,
  codexSetup,
  geminiSetup,
  opencodeSetup,
  cursorSetup,
  copilotSetup,
  piSetup,
  qwenSetup,
];

const SESSION_ARGUMENTS = CLIENTS.flatMap(({ sessionArgument }) => sessionArgument ?? []);
const OWN_ARGUMENTS = CLIENTS.flatMap(({ addedArguments = [] }) => addedArguments);

/** Arguments that a client, or our hook in it, adds to calls. */
export const CLIENT_ARGUMENTS = [SUBAGENT_ARGUMENT, ...SESSION_ARGUMENTS, ...OWN_ARGUMENTS];

/** Every client is asked, since a call's own marks say more than the name under which its client connected. */
export function callerOf(meta: Payload = {}, args: Payload = {}, hookSession?: string): Caller {
  const caller = CLIENTS.map(({ readCall }) => readCall?.(meta, hookSession)).find(Boolean);
  const stamped = SESSION_ARGUMENTS.map((name) => textOf(args[name])).find(Boolean);
  return {
    session: caller?.session ?? stamped ?? hookSession,
    subagent: textOf(args[SUBAGENT_ARGUMENT]) ?? caller?.subagent,
    fromScript: caller?.fromScript,
  };
}

/** Undefined for an event that is not for us, and for one from another client that has run this one's hooks. */
export function eventOf(client: Client, payload: Payload): HookEvent | undefined {
  const isFromAnother = CLIENTS.some(({ alsoRunsHooksOf: runs }) => runs?.id === client.id && runs.isOwnInput(payload));
  return isFromAnother ? undefined : client.readHook(payload);
}

/** Every client is asked, since the store is chosen before any of them has said who it is. */
export function workspaceIn(env: NodeJS.ProcessEnv): string | undefined {
  return CLIENTS.map(({ workspace }) => workspace?.(env)).find(Boolean);
}

export function clientWithId(id: string): Client {
  const client = CLIENTS.find((known) => known.id === id);
  if (!client) throw new Error('there is no such client');
  return client;
}

export function profileOf(mcpName: string | undefined): ClientProfile {
  const known = CLIENTS.find((client) => client.mcpName.test(mcpName ?? ''));
  return (
    known ?? { name: excerpt(mcpName || 'unknown', 60), limits: CAREFUL_LIMITS, longestWaitSeconds: USUAL_WAIT_SECONDS }
  );
}

/** The file of a client's plugin, given the program's own. */
export function pluginFile(id: string, program: string): string | undefined {
  const plugin = CLIENTS.find((client) => client.id === id)?.plugin;
  return plugin && join(dirname(program), plugin);
}
