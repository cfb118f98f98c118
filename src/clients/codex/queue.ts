import { delimiter, dirname } from 'node:path';
import { findOnPath } from '../../base/programs.js';
import { system } from '../../base/system/index.js';
import type { Waker } from '../client.js';

/** Starts a turn in an idle thread. `codex` is the command's path or name. */
async function wake(codex: string, thread: string, notice: string): Promise<void> {
  const { execFile } = await import('node:child_process');
  const program = findOnPath(codex);
  if (!program) throw new Error(`${codex} is not on the PATH`);
  const env = {
    ...process.env,
    // The command is a Node script, and the PATH that Codex gives us may lack Node.
    PATH: [process.env.PATH, dirname(process.execPath)].filter(Boolean).join(delimiter),
    // Otherwise codex.cmd would run a `node` that lies in the project.
    NoDefaultCurrentDirectoryInExePath: '1',
  };
  const { command, args, ...options } = system.invocation(program, [
    'queue',
    `--thread=${thread}`,
    `--message=${notice}`,
  ]);
  return new Promise((resolve, reject) => {
    execFile(command, args, { ...options, env, timeout: 20_000, windowsHide: true }, (error) =>
      error ? reject(error) : resolve(),
    );
  });
}

export const codexWaker: Waker = { variable: 'AGENT_MESSAGING_WAKE_CODEX', wake };
