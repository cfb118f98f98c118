import type { Reading } from './effects.js';
import { predict } from './interpreter.js';
import { namedPaths } from './named.js';
import { mayRunProject, rerunOf } from './rerun.js';
import { survey } from './survey.js';
import { linesBeforeError, parseScript } from './syntax.js';

/** As bash, PowerShell and cmd set a variable. */
const FORCED =
  /^\s*(?:(?:env +|export +|set +"?)?AGENT_MESSAGING_FORCE=|\$env:AGENT_MESSAGING_FORCE *= *)["']?1["']?[\s;&]/;

const OURS = /(agent-messaging(\.cmd|@\S+)?|dist[\\/]index\.js) (try|commit|undo|restore|diff|changes)\b/;

/** Looks at the text alone. The disk and git are asked only by `predict`. */
export function readCommand(command: string, cwd: string): Reading {
  const forced = FORCED.test(command);
  const whole = parseScript(command, process.platform === 'win32');
  const script = whole ?? linesBeforeError(command);
  const {
    nature = 'unknown',
    scripts = [],
    leavesJob = false,
    commands = [],
    names = [],
  } = script ? survey(script) : {};
  return {
    scripts,
    leavesJob,
    isOurs: commands.some((words) => OURS.test(words.slice(0, 4).join(' '))),
    mayRunProject: commands.some(mayRunProject),
    named: () => namedPaths(names, cwd),
    rerun: (why) => whole && rerunOf(command, whole, cwd, why),
    forced,
    onlyReads: whole !== undefined && nature === 'reads',
    predict: script && nature === 'changes' ? () => predict(script, cwd) : undefined,
  };
}
