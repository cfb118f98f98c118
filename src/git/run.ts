import { AsyncLocalStorage } from 'node:async_hooks';
import { execFile } from 'node:child_process';
import { findBinary } from '../base/programs.js';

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

export const encode = (text: string): string => Buffer.from(text).toString('latin1');

const MOST_NAMED = 100;

/** For the end of a command. With many paths, asking about the whole worktree is safer than a long command line. */
export const pathspecs = (paths: string[]): string[] => ['--', ...(paths.length > MOST_NAMED ? [] : paths)];

/** The fields of output that was asked for with `-z`. */
export const fields = (output = ''): string[] => output.split('\0').slice(0, -1);

interface GitResult {
  /** Undefined when git refuses. */
  output: string | undefined;
  complaint: string;
}

const projectCodeOff = new AsyncLocalStorage<true>();
/** These commands read no file of the worktree, and so start no filter. */
const NEVER_FILTER = ['config', 'check-attr', 'rev-parse', 'rev-list', 'merge-base', 'for-each-ref'];

/** Whatever git does for `work`, it runs none of the project's hooks and filters. */
export const withoutProjectCode = <T>(work: () => T): T => projectCodeOff.run(true, work);
export const isProjectCodeOff = (): boolean => projectCodeOff.getStore() === true;

/** The names of all filters' settings. With an empty value each is no command, and false. */
export async function filterSettings(top: string, env: Record<string, string> = {}): Promise<string[]> {
  return fields(await git(top, ['config', '-z', '--name-only', '--get-regexp', '^filter\\.'], { env })).map(decode);
}

/** The arguments and variables to start git with. */
export async function invocation(
  top: string,
  args: string[],
  options: GitOptions = {},
): Promise<{ args: string[]; env: NodeJS.ProcessEnv }> {
  const isOff = isProjectCodeOff();
  const filters = isOff && !NEVER_FILTER.includes(args[0] ?? '') ? await filterSettings(top, options.env) : [];
  const emptied = [...(options.emptied ?? []), ...filters];
  // `-c` cannot take a name with "=", and old versions take only `-c`.
  const plain = emptied.filter((name) => !name.includes('=')).map((name) => `${name}=`);
  const settings = [
    'core.fsmonitor=',
    ...(isOff ? ['core.hooksPath=/dev/null'] : []),
    ...plain,
    ...(options.settings ?? []),
  ];
  return {
    args: ['-C', top, ...settings.flatMap((setting) => ['-c', setting]), ...args],
    env: { ...gitEnvironment(emptied), ...options.env },
  };
}

/** Undefined when git is not installed. Rejects when the failure may pass. */
export async function runGit(top: string, args: string[], options: GitOptions = {}): Promise<GitResult | undefined> {
  const program = findBinary('git');
  if (!program) return undefined;
  const { args: all, env } = await invocation(top, args, options);
  return new Promise((resolve, reject) => {
    const child = execFile(
      program,
      all,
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

// The variables with which git runs: the person's settings, and nothing that would point it at another repository.

const INHERITED = /^(?!GIT_)|^GIT_(EXEC_PATH|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|PARAMETERS))$/i;

type Setting = [name: string, value: string];

/** A client may withhold some of these variables, such as one that holds a token. Git would refuse to run with such a gap. */
function numberedSettings(env: NodeJS.ProcessEnv): Setting[] {
  return Object.keys(env)
    .flatMap((name) => /^GIT_CONFIG_KEY_(\d+)$/.exec(name)?.[1] ?? [])
    .map(Number)
    .filter((index) => index < Number(env.GIT_CONFIG_COUNT))
    .sort((a, b) => a - b)
    .flatMap((index): Setting[] => {
      const [name, value] = [env[`GIT_CONFIG_KEY_${index}`], env[`GIT_CONFIG_VALUE_${index}`]];
      return name && value !== undefined ? [[name, value]] : [];
    });
}

/** The settings named in `emptied` come after the person's, and so win. */
function gitEnvironment(emptied: string[]): NodeJS.ProcessEnv {
  const settings = [...numberedSettings(process.env), ...emptied.map((name): Setting => [name, ''])];
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
    ...Object.fromEntries(
      settings.flatMap(([name, value], index) => [
        [`GIT_CONFIG_KEY_${index}`, name],
        [`GIT_CONFIG_VALUE_${index}`, value],
      ]),
    ),
    GIT_CONFIG_COUNT: String(settings.length),
    GIT_OPTIONAL_LOCKS: '0',
    GIT_NO_LAZY_FETCH: '1',
    // Stops a partial clone from fetching where git is too old for the line above.
    GIT_ALLOW_PROTOCOL: 'none',
  };
}
