import type { Client } from '../client.js';
import { claude } from './claude.js';
import { codex } from './codex.js';
import { cursor } from './cursor.js';
import { gemini } from './gemini.js';
import { opencode } from './opencode.js';

export const CLIENTS: Client[] = [claude, codex, gemini, opencode, cursor];
