import { geminiSetup } from '../gemini/setup.js';
import type { ClientSetup } from '../setup.js';

export const qwenSetup: ClientSetup = { ...geminiSetup, id: 'qwen', title: 'Qwen Code' };
