import type { Reading } from './effects.js';
import { predict } from './interpreter.js';
import { survey } from './survey.js';
import { linesBeforeError, parseScript } from './syntax.js';

/** As bash, PowerShell and cmd set a variable. */
const FORCED =
  /^\s*(?:(?:env +|export +|set +"?)?AGENT_MESSAGING_FORCE=|\$env:AGENT_MESSAGING_FORCE *= *)["']?1["']?[\s;&]/;

/** Looks at the text alone. The disk and git are asked only by `predict`. */
export function readCommand(command: string, cwd: string): Reading {
  const forced = FORCED.test(command);
  const whole = parseScript(command, process.platform === 'win32');
  const script = whole ?? linesBeforeError(command);
  const { nature, ...found } = script ? survey(script) : { nature: 'unknown', scripts: [], leavesJob: false };
  return {
    ...found,
    forced,
    onlyReads: whole !== undefined && nature === 'reads',
    predict: script && nature === 'changes' ? () => predict(script, cwd) : undefined,
  };
}
