import { delimiter, dirname } from 'node:path';
import { system } from '../../base/system/index.js';
import type { Waker } from '../client.js';

/** Starts a turn in an idle thread. `program` is the path of the codex command. */
async function wake(program: string, thread: string, notice: string): Promise<void> {
  const { execFile } = await import('node:child_process');
  // The command is a Node script, and the PATH that Codex gives us may lack Node.
  const env = { ...process.env, PATH: [process.env.PATH, dirname(process.execPath)].join(delimiter) };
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
