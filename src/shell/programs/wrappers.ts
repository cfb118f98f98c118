// Programs that run another command.
import { MOST_RUNS } from '../budget.js';
import { type Options, readOptions } from '../options.js';
import { DONE, type Inner, type Nature, type Program, subshell, UNSURE } from '../program.js';
import { isKnown, UNKNOWN } from '../unknown.js';
import { assign } from './builtins.js';

function wrapper(innerOf: (args: string[], input: string) => Inner | Nature, inSameShell = false): Program {
  return {
    nature: innerOf,
    predict({ args, input, shell, follow }) {
      const inner = innerOf(args, input);
      return typeof inner === 'string' ? UNSURE : follow(inner, inSameShell ? shell : subshell(shell));
    },
  };
}

/** `own` is the number of operands that come before the command. */
const prefix = (table: string, own = 0): Program =>
  wrapper((args) => {
    const options = readOptions(args, table, true);
    return options ? { words: options.operands.slice(own) } : 'unknown';
  });

/** A prefix that takes variables, and perhaps a directory. */
function withVariables(table: string): Program {
  const split = ({ operands }: Options) => {
    const first = operands.findIndex((word) => !/^\w+=/.test(word));
    return first < 0
      ? { variables: operands, words: [] }
      : { variables: operands.slice(0, first), words: operands.slice(first) };
  };
  return {
    nature(args) {
      const options = readOptions(args, table, true);
      return options ? split(options) : 'unknown';
    },
    predict({ args, shell, scene, follow }) {
      const options = readOptions(args, table, true);
      if (!options) return UNSURE;
      const [{ variables, words }, inside] = [split(options), subshell(shell)];
      assign(inside, variables);
      if (options.has('chdir')) inside.cwd = scene.disk.target(shell.cwd, options.value('chdir') ?? '');
      return words.length > 0 ? follow({ words }, inside) : UNSURE;
    },
  };
}

const SHELL_OPTIONS = 'c l|login e u x v i s o= noprofile norc';

function scriptOf(options: Options | undefined, input: string): Inner | undefined {
  if (options?.has('c')) return { script: options.operands[0] ?? '' };
  return options?.operands.length === 0 && isKnown(input) ? { script: input } : undefined;
}

const posixShell: Program = {
  nature: (args, input) => scriptOf(readOptions(args, SHELL_OPTIONS, true), input) ?? 'unknown',
  predict({ args, input, shell, follow }) {
    const options = readOptions(args, SHELL_OPTIONS, true);
    const inner = scriptOf(options, input);
    if (!options || !inner) return UNSURE;
    const inside = { ...subshell(shell), functions: new Map(), stopsAtFailure: options.has('e') };
    assign(
      inside,
      options.operands.slice(1).map((value, place) => `${place}=${value}`),
    );
    return follow(inner, inside);
  },
};

const windowsShell = (flag: RegExp): Program =>
  wrapper((args) => {
    const at = args.findIndex((arg) => flag.test(arg));
    return at < 0 ? 'unknown' : { script: args.slice(at + 1).join(' '), windows: true };
  });

const XARGS_OPTIONS = '0|null r|no-run-if-empty t|verbose n|max-args= L= P|max-procs= I= d|delimiter=';

function itemsOf(options: Options, input: string): string[] {
  // Names that end in NUL are passed on as lines, because that character means unknown text here.
  if (options.has('null', 'I') || options.value('delimiter') === '\\n') return input.split('\n').filter(Boolean);
  if (options.has('delimiter')) return [UNKNOWN];
  // Its own rules for quotes are not followed, so all from the first line that has one is unknown.
  return input
    .replace(/^[^\n"'\\]*["'\\].*/ms, UNKNOWN)
    .split(/\s+/)
    .filter(Boolean);
}

const xargs: Program = {
  nature(args) {
    const options = readOptions(args, XARGS_OPTIONS, true);
    return options ? { words: [...options.operands, ...(options.operands.length > 0 ? [UNKNOWN] : [])] } : 'unknown';
  },
  async predict({ args, input, shell, follow }) {
    const options = readOptions(args, XARGS_OPTIONS, true);
    if (!options?.operands.length) return UNSURE;
    const [items, mark] = [itemsOf(options, input), options.value('I')];
    if (items.length === 0 && options.has('no-run-if-empty', 'I')) return DONE;
    if (!mark) return follow({ words: [...options.operands, ...items] }, subshell(shell));
    for (const item of items.slice(0, MOST_RUNS))
      await follow({ words: options.operands.map((word) => word.split(mark).join(item)) }, subshell(shell));
    return UNSURE;
  },
};

export const WRAPPERS: Record<string, Program> = {
  env: withVariables('i|ignore-environment u|unset= C|chdir='),
  sudo: withVariables('E|preserve-env? H|set-home n|non-interactive S|stdin u|user= g|group= D|chdir='),
  command: wrapper(
    (args) => (/^-[vV]/.test(args[0] ?? '') ? 'reads' : { words: args.slice(args[0] === '-p' ? 1 : 0) }),
    true,
  ),
  builtin: wrapper((words) => ({ words }), true),
  eval: wrapper((args) => ({ script: args.join(' ') }), true),
  exec: prefix(''),
  nohup: prefix(''),
  time: prefix('p v f='),
  nice: prefix('n|adjustment='),
  stdbuf: prefix('i= o= e='),
  timeout: prefix('s|signal= k|kill-after= foreground preserve-status v|verbose', 1),
  bash: posixShell,
  sh: posixShell,
  zsh: posixShell,
  dash: posixShell,
  powershell: windowsShell(/^-c(ommand)?$/i),
  pwsh: windowsShell(/^-c(ommand)?$/i),
  cmd: windowsShell(/^\/\/?c$/i),
  xargs,
};
