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
