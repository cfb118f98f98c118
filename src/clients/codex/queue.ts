import { once } from 'node:events';
import { delimiter, dirname, join } from 'node:path';
import { findOnPath } from '../../base/programs.js';
import type { Waker } from '../client.js';

/** Starts a turn in an idle thread. `codex` is the command's path or name. */
async function wake(codex: string, thread: string, notice: string): Promise<void> {
  const { default: spawn } = await import('cross-spawn');
  const program = findOnPath(codex);
  if (!program) throw new Error(`${codex} is not on the PATH`);
  // Without it cross-spawn starts a bare `cmd.exe`, which Windows looks for in the project first.
  if (process.platform === 'win32')
    process.env.ComSpec ||= join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'cmd.exe');
  const env = {
    ...process.env,
    // The command is a Node script, and the PATH that Codex gives us may lack Node.
    PATH: [process.env.PATH, dirname(process.execPath)].filter(Boolean).join(delimiter),
    // Otherwise codex.cmd would run a `node` that lies in the project.
    NoDefaultCurrentDirectoryInExePath: '1',
  };
  const args = ['queue', `--thread=${thread}`, `--message=${notice}`];
  const child = spawn(program, args, { env, stdio: ['ignore', 'ignore', 'pipe'], timeout: 20_000, windowsHide: true });
  const [[code, signal], complaint] = await Promise.all([once(child, 'close'), child.stderr?.toArray()]);
  if (code !== 0) throw new Error(`${program} ended with ${code ?? signal}: ${complaint?.join('')}`);
}

export const codexWaker: Waker = { variable: 'AGENT_MESSAGING_WAKE_CODEX', wake };
