// What differs between coding clients as MCP clients.
import { excerpt } from '../base/text.js';

export interface ClientProfile {
  name: string;
  /** A little under the time after which it gives a call up, or lets the model go on without the result. */
  longestWaitSeconds: number;
  /** It sends a cancellation for every call, after it has used the result. */
  cancelsFinishedCalls?: true;
}

const USUAL_WAIT = 50;

const PROFILES: [clientInfoName: RegExp, profile: ClientProfile][] = [
  [/^claude-code$/, { name: 'claude-code', longestWaitSeconds: 110 }],
  [/^codex-mcp-client$/, { name: 'codex', longestWaitSeconds: 30 }],
  [/^gemini-cli/, { name: 'gemini-cli', longestWaitSeconds: 550 }],
  [/^opencode$/, { name: 'opencode', longestWaitSeconds: USUAL_WAIT, cancelsFinishedCalls: true }],
  [/^cursor/i, { name: 'cursor', longestWaitSeconds: USUAL_WAIT }],
];

/** Arguments that a client adds to every call by itself. */
export const CLIENT_ARGUMENTS = ['wait_for_previous', 'sessionID'];

export function profileOf(clientInfoName: string | undefined): ClientProfile {
  const known = PROFILES.find(([pattern]) => pattern.test(clientInfoName ?? ''));
  return known?.[1] ?? { name: excerpt(clientInfoName || 'unknown', 60), longestWaitSeconds: USUAL_WAIT };
}
