import { execFile } from 'node:child_process';
import { findBinary } from '../base/programs.js';
import { gitEnvironment } from './environment.js';

const TIMEOUT_MS = 20_000;
const MAX_OUTPUT_BYTES = 32 * 1024 * 1024;
/** Failures that would be the same next time. A number is git's own exit code. */
const LASTING = ['ENOENT', 'EACCES', 'ENOEXEC', 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER'];

export interface GitOptions {
  /** Each is `name=value`. */
  settings?: string[];
  /** The names of settings that are to have no value. */
  emptied?: string[];
  env?: Record<string, string>;
  input?: string;
  /** Exit code 1 is an answer too. */
  allowOne?: boolean;
}

/** Input and output hold one byte in each character, so that names which are not UTF-8 survive. This gives the text. */
export const decode = (bytes: string): string => Buffer.from(bytes, 'latin1').toString();

/** The fields of output that was asked for with `-z`. */
export const fields = (output = ''): string[] => output.split('\0').slice(0, -1);

interface GitResult {
  /** Undefined when git refuses. */
  output: string | undefined;
  complaint: string;
}

/** Undefined when git is not installed. Rejects when the failure may pass. */
export async function runGit(top: string, args: string[], options: GitOptions = {}): Promise<GitResult | undefined> {
  const program = findBinary('git');
  if (!program) return undefined;
  const { emptied = [] } = options;
  // `-c` cannot take a name with "=", and old versions take only `-c`.
  const plain = emptied.filter((name) => !name.includes('=')).map((name) => `${name}=`);
  const settings = ['core.fsmonitor=', ...plain, ...(options.settings ?? [])].flatMap((setting) => ['-c', setting]);
  const env = { ...gitEnvironment(emptied), ...options.env };
  return new Promise((resolve, reject) => {
    const child = execFile(
      program,
      ['-C', top, ...settings, ...args],
      {
        env,
        encoding: 'latin1',
        timeout: TIMEOUT_MS,
        killSignal: 'SIGKILL',
        maxBuffer: MAX_OUTPUT_BYTES,
        windowsHide: true,
      },
      (error, output, errors) => {
        const complaint = decode(errors) || String(error?.code ?? '');
        if (!error || (error.code === 1 && options.allowOne)) resolve({ output, complaint });
        else if (typeof error.code === 'number' || LASTING.includes(error.code ?? ''))
          resolve({ output: undefined, complaint });
        else reject(new Error(`git ${args[0]} did not finish in ${top}`, { cause: error }));
      },
    );
    child.stdin?.on('error', () => {}).end(options.input, 'latin1');
  });
}

/** Git's output, or nothing when it refuses or is not installed. */
export async function git(top: string, args: string[], options?: GitOptions): Promise<string | undefined> {
  return (await runGit(top, args, options))?.output;
}

/** A short answer as text, or nothing if there is none. */
export async function gitText(top: string, args: string[]): Promise<string | undefined> {
  return decode((await git(top, args)) ?? '').trim() || undefined;
}
