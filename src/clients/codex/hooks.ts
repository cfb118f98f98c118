import { execFile } from 'node:child_process';
import { delimiter, dirname } from 'node:path';
import { type Client, COMMON_EVENTS, readCommonFields, writeCommonOutput } from '../client.js';

export const codex: Client = {
  id: 'codex',
  name: 'codex',
  mcpName: /^codex-mcp-client$/,
  // In code mode the model goes on without the result after 31 seconds.
  longestWaitSeconds: 30,
  link: 'session',
  readHook: (payload) => readCommonFields(payload, COMMON_EVENTS),
  writeHook: writeCommonOutput,
};

/** Starts a turn in an idle thread. `program` is the path of the codex command. */
export function wakeCodex(program: string, thread: string, notice: string): Promise<void> {
  // The command is a Node script, and the PATH that Codex gives us may lack Node.
  const env = { ...process.env, PATH: [process.env.PATH, dirname(process.execPath)].join(delimiter) };
  return new Promise((resolve, reject) => {
    execFile(
      program,
      ['queue', `--thread=${thread}`, `--message=${notice}`],
      { env, timeout: 20_000, windowsHide: true },
      (error) => (error ? reject(error) : resolve()),
    );
  });
}
