import { type Tool as ListedTool, ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/server';
import { quote } from '../../base/text.js';
import { inputSchema } from '../parameters.js';
import type { Tool } from '../tool.js';
import { claim, release } from './claim-tools.js';
import { pin } from './pin-tool.js';
import { readMessages } from './read-messages.js';
import { getAgentNames, heartbeat } from './roster-tools.js';
import { searchMessages } from './search-messages.js';
import { sendMessage } from './send-message.js';
import { task } from './task-tool.js';
import { waitForMessages } from './wait-for-messages.js';

export const TOOLS: Tool[] = [
  sendMessage,
  readMessages,
  searchMessages,
  getAgentNames,
  heartbeat,
  waitForMessages,
  claim,
  release,
  task,
  pin,
];

/** The specification makes an unknown name an error of the protocol, where bad arguments give a result. */
export function toolNamed(name: string): Tool {
  const tool = TOOLS.find((candidate) => candidate.name === name);
  if (tool) return tool;
  const valid = TOOLS.map((each) => each.name).join(', ');
  throw new ProtocolError(ProtocolErrorCode.InvalidParams, `Unknown tool ${quote(name)}. Valid tools: ${valid}.`);
}

// What a client shows its model. Every agent pays for these bytes in every request.

/** Without this, some clients keep a tool from their model until it searches for it. */
const LOAD_AT_ONCE = { 'anthropic/alwaysLoad': true };

export function listTools(): ListedTool[] {
  return TOOLS.map(({ name, description, effect, parameters }) => ({
    name,
    description,
    inputSchema: inputSchema(parameters),
    annotations: {
      readOnlyHint: effect === 'read',
      destructiveHint: false,
      idempotentHint: effect !== 'add',
      openWorldHint: false,
    },
    _meta: LOAD_AT_ONCE,
  }));
}
