import { geminiSetup } from '../gemini/setup.js';
import type { ClientSetup } from '../setup.js';

export const copilotSetup: ClientSetup = { ...geminiSetup, id: 'copilot', title: 'Copilot CLI' };
