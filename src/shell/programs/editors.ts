// Programs that write to the files that they are given.
import { readOptions } from '../options.js';
import { type Call, changer, DONE, FAILED, type Outcome, type Program, UNSURE } from '../program.js';
import { isKnown } from '../unknown.js';

function write({ scene, shell }: Call, names: string[], replaces: boolean): Outcome {
  const paths = names.map((name) => scene.disk.target(shell.cwd, name));
  return scene.write(paths, replaces) ? DONE : FAILED;
}

function existing({ scene, shell }: Call, names: string[], wanted = true): string[] {
  return names.filter((name) => (scene.disk.kind(scene.disk.target(shell.cwd, name)) !== undefined) === wanted);
}

function editInPlace(call: Call, names: string[] | undefined): Outcome {
  if (names) write(call, existing(call, names), false);
  return UNSURE;
}

const SED_OPTIONS = `i|I|in-place? e|expression= f|file= n|quiet|silent E|r|regexp-extended s|separate z|null-data
  u|unbuffered follow-symlinks posix`;

const sed: Program = {
  nature(args) {
    const options = readOptions(args, SED_OPTIONS);
    if (options?.has('in-place')) return 'changes';
    const scripts = options?.has('expression') ? options.values('expression') : options?.operands.slice(0, 1);
    // Its commands `w` and `e` write a file and run a program.
    const mayWrite = (script: string) => !isKnown(script) || /(^|[^a-zA-Z]|\/[gip]+)[wWe](\s|;|$)/.test(script);
    return !scripts || options?.has('file') || scripts.some(mayWrite) ? 'unknown' : 'reads';
  },
  predict(call) {
    // On macOS an empty suffix follows -i.
    const args = call.args.filter((arg, at) => arg !== '' || call.args[at - 1] !== '-i');
    const options = readOptions(args, SED_OPTIONS);
    if (!options?.has('in-place')) return UNSURE;
    return editInPlace(call, options.operands.slice(options.has('expression', 'file') ? 0 : 1));
  },
};

function editedByPerl(args: string[]): string[] | undefined {
  const withoutDigits = args.map((arg) => arg.replace(/^-0\d*/, '-w'));
  const options = readOptions(withoutDigits, 'i? E|e= p n l a w s M= I= F? C?', true);
  if (!options?.has('i') || !options.has('p', 'n')) return undefined;
  return options.operands.slice(options.has('e') ? 0 : 1);
}

const tee: Program = {
  nature: (args) => (args.every((arg) => arg.startsWith('-') || arg === '/dev/null') ? 'reads' : 'changes'),
  predict(call) {
    const options = readOptions(call.args, 'a|append i|ignore-interrupts p');
    return options ? { ...write(call, options.operands, !options.has('append')), output: call.input } : UNSURE;
  },
};

export const EDITORS: Record<string, Program> = {
  sed,
  gsed: sed,
  tee,
  perl: {
    nature: (args) => (editedByPerl(args) ? 'changes' : 'unknown'),
    predict: (call) => editInPlace(call, editedByPerl(call.args)),
  },
  truncate: changer((call) => {
    const options = readOptions(call.args, 's|size= c|no-create');
    if (!options?.has('size')) return UNSURE;
    const names = options.has('no-create') ? existing(call, options.operands) : options.operands;
    return write(call, names, options.value('size') === '0');
  }),
  touch: changer((call) => {
    const options = readOptions(call.args, 'a m d|date= t= r|reference=');
    return options ? write(call, existing(call, options.operands, false), false) : UNSURE;
  }),
  dd: changer((call) => {
    const names = call.args.flatMap((arg) => /^of=(.*)/s.exec(arg)?.[1] ?? []);
    if (!call.args.includes('--help')) write(call, names, !call.args.some((arg) => /notrunc|^seek=/.test(arg)));
    return UNSURE;
  }),
};
