import { claude } from '../../clients/claude/setup.js';
import { codex } from '../../clients/codex/setup.js';
import { cursor } from '../../clients/cursor/setup.js';
import { gemini } from '../../clients/gemini/setup.js';
import { opencode } from '../../clients/opencode/setup.js';
import type { Client } from '../../clients/setup.js';

export const CLIENTS: Client[] = [claude, codex, gemini, opencode, cursor];
