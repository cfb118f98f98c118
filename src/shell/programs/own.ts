// Our own `commit`, `undo` and `try`, in each way that they are started.

import { isAbsolute } from 'node:path';
import { absolutePath, fileNamed, realPath } from '../../base/paths.js';
import { readOptions } from '../options.js';
import { type Program, UNSURE } from '../program.js';
import { isKnown } from '../unknown.js';

const OPTIONS = 'm|message= agent= project= wait= turn';

const takesWork = (word: string | undefined): word is 'commit' | 'undo' => word === 'commit' || word === 'undo';

/** `ownArguments` leaves out those of the program that starts ours. `isOurs` is false if that may start another. */
const startedBy = (
  ownArguments: (args: string[]) => string[],
  isOurs: (args: string[]) => boolean = () => true,
): Program => ({
  nature(args) {
    const [how] = ownArguments(args);
    // Whatever `try` runs, it does so in a copy.
    return takesWork(how) ? 'changes' : how === 'try' && isOurs(args) ? 'reads' : 'unknown';
  },
  predict({ args, shell, scene }) {
    const [how, ...rest] = ownArguments(args);
    if (how === 'try' && isOurs(args)) return UNSURE;
    scene.unsure = true;
    const options = readOptions(rest, OPTIONS);
    if (!takesWork(how) || !options || !(options.has('agent') || isOurs(args))) return UNSURE;
    const project = options.value('project') ?? '.';
    if (![shell.cwd, project].every(isKnown)) return UNSURE;
    const folder = realPath(absolutePath(project, shell.cwd));
    const top = scene.worktreeAt(folder)?.top;
    if (top === undefined) return UNSURE;
    const locate = (words: string[]): string[] => words.filter(isKnown).map((word) => fileNamed(word, folder));
    const { operands } = options;
    scene.effects.push({
      kind: 'take-work',
      how,
      top,
      authors: options.values('agent'),
      words: rest.every(isKnown) && !options.has('turn') ? [how, ...options.spelt(['message', 'wait'])] : undefined,
      paths: operands.length > 0 ? locate(operands) : [top],
      named: new Set(locate(operands.filter((word) => scene.literals.has(word)))),
    });
    return UNSURE;
  },
});

export const OWN: Record<string, Program> = {
  'agent-messaging': startedBy((args) => args),
  node: startedBy(
    (args) => (args[0]?.startsWith('-') ? [] : args.slice(1)),
    // Many projects have a dist/index.js. The commands that we print give its whole path.
    ([script = '', how, ...rest]) =>
      (script.endsWith('agent-messaging') || (isAbsolute(script) && /dist[\\/]index\.js$/.test(script))) &&
      (how !== 'try' || rest.includes('--')),
  ),
  npx: startedBy((args) => {
    const at = args.findIndex((word) => !word.startsWith('-'));
    return /^agent-messaging(@|$)/.test(args[at] ?? '') ? args.slice(at + 1) : [];
  }),
};
