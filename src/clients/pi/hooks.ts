import type { Client } from '../client.js';
import { gemini } from '../gemini/hooks.js';

export const pi: Client = { ...gemini, id: 'pi', mcpName: /^pi$/ };
