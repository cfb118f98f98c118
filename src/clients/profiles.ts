// What differs between coding clients as MCP clients.
import { excerpt } from '../base/text.js';

export interface ClientProfile {
  name: string;
}

const PROFILES: [clientInfoName: RegExp, profile: ClientProfile][] = [
  [/^claude-code$/, { name: 'claude-code' }],
  [/^codex-mcp-client$/, { name: 'codex' }],
  [/^gemini-cli/, { name: 'gemini-cli' }],
  [/^opencode$/, { name: 'opencode' }],
  [/^cursor/i, { name: 'cursor' }],
];

/** Arguments that a client adds to every call by itself. */
export const CLIENT_ARGUMENTS = ['wait_for_previous', 'sessionID'];

export function profileOf(clientInfoName: string | undefined): ClientProfile {
  const known = PROFILES.find(([pattern]) => pattern.test(clientInfoName ?? ''));
  return known?.[1] ?? { name: excerpt(clientInfoName || 'unknown', 60) };
}
