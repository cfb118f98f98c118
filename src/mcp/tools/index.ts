import { ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/server';
import { quote } from '../../base/text.js';
import type { Tool } from '../tool.js';
import { claim } from './claim.js';
import { getAgentNames } from './get-agent-names.js';
import { heartbeat } from './heartbeat.js';
import { pin } from './pin.js';
import { readMessages } from './read-messages.js';
import { release } from './release.js';
import { searchMessages } from './search-messages.js';
import { sendMessage } from './send-message.js';
import { task } from './task.js';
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
