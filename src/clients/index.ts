import { excerpt } from '../base/text.js';
import { claude } from './claude/hooks.js';
import { type Client, type ClientProfile, SUBAGENT_ARGUMENT, USUAL_WAIT_SECONDS } from './client.js';
import { codex } from './codex/hooks.js';
import { cursor } from './cursor/hooks.js';
import { gemini } from './gemini/hooks.js';
import { opencode } from './opencode/hooks.js';

export const CLIENTS: Client[] = [claude, codex, gemini, opencode, cursor];

/** Arguments that a client, or our hook in it, adds to calls. */
export const CLIENT_ARGUMENTS = ['wait_for_previous', 'sessionID', SUBAGENT_ARGUMENT];

export function profileOf(mcpName: string | undefined): ClientProfile {
  const known = CLIENTS.find((client) => client.mcpName.test(mcpName ?? ''));
  return known ?? { name: excerpt(mcpName || 'unknown', 60), longestWaitSeconds: USUAL_WAIT_SECONDS };
}
