// Running a command as if it had been typed in our place: with our terminal, input, output and signals.
import { type ChildProcess, spawn } from 'node:child_process';
import { constants } from 'node:os';
import { isatty } from 'node:tty';
import { errorCode, errorText, Refusal } from './errors.js';
import { system } from './system/index.js';
import { quote, visible } from './text.js';

export interface Exit {
  /** As a shell gives it. */
  status: number;
  /** The signal that asked it to end, if it died of that. */
  signal?: NodeJS.Signals;
}

const SIGNALS: NodeJS.Signals[] = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'];
const FROM_KEYS: NodeJS.Signals[] = ['SIGINT', 'SIGQUIT'];

const statusOf = (signal: NodeJS.Signals): number => 128 + constants.signals[signal];

type Run = (words: string[], cwd: string, env: NodeJS.ProcessEnv) => Promise<Exit>;

/** While the command runs it gets our signals. Before and after, one makes us exit in order, so that `exit` handlers run. */
export async function withForeground<T>(work: (run: Run) => Promise<T>): Promise<T> {
  let child: ChildProcess | undefined;
  function pass(signal: NodeJS.Signals): void {
    if (!child) process.exit(statusOf(signal));
    // A terminal has sent it to the command too, and many take a second Ctrl-C as an order to skip their cleaning up.
    if (!FROM_KEYS.includes(signal) || ![0, 1, 2].some(isatty)) child.kill(signal);
  }
  const run: Run = ([program = '', ...words], cwd, env) =>
    new Promise<Exit>((resolve, reject) => {
      const { command, args, ...options } = system.invocation(program, words);
      child = spawn(command, args, { ...options, cwd, env, stdio: 'inherit' });
      child.on('error', (error) =>
        reject(
          errorCode(error) === 'ENOENT'
            ? new Refusal(
                'not-found',
                `There is no command ${quote(program)}.`,
                "Nothing was run. Give the program and each argument as a word of its own, or a shell's line as: sh -c '…'",
              )
            : new Refusal('unavailable', visible(`Cannot start ${program}: ${errorText(error)}.`), 'Nothing was run.'),
        ),
      );
      child.on('exit', (code, signal) =>
        resolve({
          status: signal ? statusOf(signal) : (code ?? 1),
          // SIGQUIT would have us dump core.
          ...(signal && signal !== 'SIGQUIT' && SIGNALS.includes(signal) && { signal }),
        }),
      );
    }).finally(() => {
      child = undefined;
    });
  for (const signal of SIGNALS) process.on(signal, pass);
  try {
    return await work(run);
  } finally {
    for (const signal of SIGNALS) process.off(signal, pass);
  }
}
