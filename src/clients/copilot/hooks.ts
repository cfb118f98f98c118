import type { Client } from '../client.js';
import { gemini } from '../gemini/hooks.js';

export const copilot: Client = { ...gemini, id: 'copilot', mcpName: /^copilot$/ };
