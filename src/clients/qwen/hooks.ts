import type { Client } from '../client.js';
import { gemini } from '../gemini/hooks.js';

export const qwen: Client = { ...gemini, id: 'qwen', mcpName: /^qwen$/ };
