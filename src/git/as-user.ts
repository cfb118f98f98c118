// Git as the person's own shell would run it: with their identity, keys, pager and network, and for as long as it takes.
import { spawn } from 'node:child_process';
import { Refusal } from '../base/errors.js';
import { findBinary } from '../base/programs.js';
import { invocation, isProjectCodeOff } from './run.js';

/** These would point git at another repository, as when we are run from a hook. */
const LOCATING = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|PREFIX)$/;

export const userEnvironment = (): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(process.env).filter(([name]) => !LOCATING.test(name)));

interface Options {
  env?: Record<string, string>;
  /** `shown`: all goes to our own output. `errors`: all goes to our standard error. Otherwise it is returned. */
  output?: 'shown' | 'errors';
  /** It runs to its end even if we are killed. */
  isDetached?: boolean;
}

export async function gitAsUser(
  cwd: string,
  args: string[],
  { env, output, isDetached }: Options = {},
): Promise<{ code: number; text: string; complaint: string }> {
  const program = findBinary('git');
  if (!program) throw new Refusal('unavailable', 'Git is not on the PATH.', 'Install it.');
  const to = output === 'shown' ? 1 : output === 'errors' ? 2 : 'pipe';
  const start = isProjectCodeOff() ? await invocation(cwd, args) : { args, env: userEnvironment() };
  const child = spawn(program, start.args, {
    cwd,
    env: { ...start.env, ...env },
    stdio: [isDetached ? 'ignore' : 'inherit', to, to === 'pipe' ? to : 2],
    detached: isDetached === true && process.platform !== 'win32',
    windowsHide: true,
  });
  const result = { code: 1, text: '', complaint: '' };
  child.stdout?.setEncoding('utf8').on('data', (chunk: string) => {
    result.text += chunk;
  });
  child.stderr?.setEncoding('utf8').on('data', (chunk: string) => {
    result.complaint += chunk;
  });
  // Ctrl-C reaches git too, which waits for its pager. Were we to end first, the shell and the pager would share the terminal.
  const stay = (): void => {};
  if (output === 'shown') process.on('SIGINT', stay);
  return new Promise((resolve, reject) =>
    child.on('error', reject).on('close', (code) => {
      process.off('SIGINT', stay);
      resolve({ ...result, code: code ?? 1 });
    }),
  );
}
