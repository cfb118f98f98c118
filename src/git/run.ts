import { execFile } from 'node:child_process';

const TIMEOUT_MS = 20_000;
const MAX_OUTPUT_BYTES = 32 * 1024 * 1024;
/** Failures that would be the same next time. A number is git's own exit code. */
const LASTING = ['ENOENT', 'EACCES', 'ENOEXEC', 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER'];
/** These say where git and the person's settings are. The others would point it at another repository. */
const INHERITED = /^(?!GIT_)|^GIT_(EXEC_PATH|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM))$/i;

export interface GitOptions {
  /** Each is `name=value`. */
  settings?: string[];
  env?: Record<string, string>;
  input?: string;
  /** Exit code 1 is an answer too. */
  allowOne?: boolean;
}

/** Input and output hold one byte in each character, so that names which are not UTF-8 survive. This gives the text. */
export const decode = (bytes: string): string => Buffer.from(bytes, 'latin1').toString();

/** The fields of output that was asked for with `-z`. */
export const fields = (output = ''): string[] => output.split('\0').slice(0, -1);

/** Git's output, or nothing when it refuses or is not installed. Rejects when the failure may pass. */
export function git(top: string, args: string[], options: GitOptions = {}): Promise<string | undefined> {
  const settings = ['core.fsmonitor=', ...(options.settings ?? [])].flatMap((setting) => ['-c', setting]);
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
    GIT_OPTIONAL_LOCKS: '0',
    GIT_NO_LAZY_FETCH: '1',
    // Stops a partial clone from fetching where git is too old for the line above.
    GIT_ALLOW_PROTOCOL: 'none',
    ...options.env,
  };
  return new Promise((resolve, reject) => {
    const child = execFile(
      'git',
      ['-C', top, ...settings, ...args],
      {
        env,
        encoding: 'latin1',
        timeout: TIMEOUT_MS,
        killSignal: 'SIGKILL',
        maxBuffer: MAX_OUTPUT_BYTES,
        windowsHide: true,
      },
      (error, output) => {
        if (!error || (error.code === 1 && options.allowOne)) resolve(output);
        else if (typeof error.code === 'number' || LASTING.includes(error.code ?? '')) resolve(undefined);
        else reject(new Error(`git ${args[0]} did not finish in ${top}`, { cause: error }));
      },
    );
    child.stdin?.on('error', () => {}).end(options.input, 'latin1');
  });
}

/** A short answer as text, or nothing if there is none. */
export async function gitText(top: string, args: string[]): Promise<string | undefined> {
  return decode((await git(top, args)) ?? '').trim() || undefined;
}
