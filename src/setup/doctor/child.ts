import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { findBinary } from '../../base/programs.js';
import { excerpt } from '../../base/text.js';
import { valueAt } from '../formats/document.js';

const PATIENCE_SECONDS = 20;

/** A server or hook under test. It is killed if it takes too long. */
export class Child {
  private readonly process: ChildProcessWithoutNullStreams;
  private readonly lines: AsyncIterator<string>;
  /** What went wrong, or undefined if it ended well. */
  private readonly ended: Promise<string | undefined>;
  private requests = 0;

  constructor(command: string, args: string[], options: { cwd: string; env: NodeJS.ProcessEnv }) {
    const program = findBinary(command);
    if (!program) throw new Error(`${command} is not on the PATH`);
    const child = spawn(program, args, { ...options, windowsHide: true });
    let stderr = '';
    child.stderr.on('data', (chunk) => {
      stderr += chunk;
    });
    child.stdin.on('error', () => {});
    const reader = createInterface({ input: child.stdout });
    this.process = child;
    this.lines = reader[Symbol.asyncIterator]();
    this.ended = new Promise((resolve) => {
      const end = (problem?: string): void => {
        clearTimeout(timer);
        child.kill('SIGKILL');
        reader.close();
        for (const stream of child.stdio) stream?.destroy();
        resolve(problem);
      };
      const timer = setTimeout(() => end(`it did not answer in ${PATIENCE_SECONDS} seconds`), PATIENCE_SECONDS * 1000);
      child.on('error', (error) => end(error.message));
      child.on('close', (code, signal) => {
        const reason = excerpt(/^\w*Error\b.*/m.exec(stderr)?.[0] ?? stderr.trim(), 300);
        end(code === 0 ? undefined : `it ended with ${code ?? signal}${reason && ` (${reason})`}`);
      });
    });
  }

  notify(method: string, rest: object = {}): void {
    this.process.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', method, ...rest })}\n`);
  }

  /** The result of a JSON-RPC request, as JSON text. */
  async request(method: string, params: object): Promise<string> {
    const id = ++this.requests;
    this.notify(method, { id, params });
    for (;;) {
      const line = await this.lines.next();
      if (line.done) throw new Error((await this.ended) ?? 'it ended without an answer');
      if (!line.value.startsWith('{')) throw new Error(`it printed "${excerpt(line.value, 80)}", which is not MCP`);
      const reply: unknown = JSON.parse(line.value);
      if (valueAt(reply, ['id']) !== id) continue;
      const refusal = valueAt(reply, ['result', 'isError'])
        ? valueAt(reply, ['result', 'content', 0, 'text'])
        : valueAt(reply, ['error', 'message']);
      if (refusal !== undefined) throw new Error(String(refusal));
      return JSON.stringify(valueAt(reply, ['result']));
    }
  }

  /** Ends its input and waits for it. Gives what went wrong, if anything did. */
  finish(input = ''): Promise<string | undefined> {
    this.process.stdin.end(input);
    return this.ended;
  }
}
