import type { Viewer } from '../core/config/viewer.js';

/** What clients set for the commands that they run. Any one is enough, so that a renamed one leaks nothing. */
const AGENT_SHELL_VARIABLES = [
  ['CLAUDE_CODE_SESSION_ID', 'CLAUDE_PID', 'CLAUDECODE'],
  ['CODEX_THREAD_ID', 'CODEX_SESSION_ID', 'CODEX_SANDBOX', 'CODEX_SANDBOX_NETWORK_DISABLED'],
  ['GEMINI_CLI'],
  ['OPENCODE_PID'],
  ['CURSOR_AGENT'],
  ['COPILOT_AGENT_SESSION_ID', 'COPILOT_CLI'],
  ['PI_SESSION_ID', 'PI_CODING_AGENT'],
  ['QWEN_CODE_SESSION_ID', 'QWEN_CODE'],
  // The conventions that other clients follow.
  ['AI_AGENT', 'AGENT'],
].flat();

/** Who reads a command's output. A terminal proves nothing: some clients run commands in one, and people use pipes. */
export function viewerOf(env: NodeJS.ProcessEnv): Viewer {
  return AGENT_SHELL_VARIABLES.some((name) => env[name]) ? 'agent' : 'person';
}
