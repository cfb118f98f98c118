import { geminiSetup } from '../gemini/setup.js';
import type { ClientSetup } from '../setup.js';

export const piSetup: ClientSetup = { ...geminiSetup, id: 'pi', title: 'pi' };
