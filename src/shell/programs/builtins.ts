// The shell's own commands, which change where and how the later ones run.
import { isAbsolute, resolve } from 'node:path';
import { nativePath } from '../../base/paths.js';
import { type Call, DONE, FAILED, type Outcome, type Program, reader, type Shell, UNSURE } from '../program.js';
import { isKnown, UNKNOWN } from '../unknown.js';
import { withHome } from '../words.js';

function enter({ shell, scene }: Call, spelling: string): Outcome {
  // The shell remembers the way that it came, so `..` leads back out of a link.
  const path =
    isKnown(spelling) && (isKnown(shell.cwd) || isAbsolute(spelling))
      ? resolve(shell.cwd, nativePath(spelling))
      : UNKNOWN;
  const isThere = scene.disk.kind(scene.disk.target('', path)) === 'folder';
  if (!isThere && isKnown(path) && !scene.unsure) return FAILED;
  shell.variables.set('OLDPWD', shell.cwd);
  shell.cwd = isThere ? path : UNKNOWN;
  return isThere ? DONE : UNSURE;
}

const cd = reader((call) => {
  const { args, shell } = call;
  // Before a folder, `/d` is cmd's flag. Alone it is a drive.
  const spelling = args.findLast((arg) => !/^(-[LP-]|-(literal)?path)$/i.test(arg)) ?? withHome('~', shell);
  return enter(call, spelling === '-' ? (shell.variables.get('OLDPWD') ?? UNKNOWN) : spelling);
});

const pushd = reader((call) => {
  const [from, [spelling = UNKNOWN]] = [call.shell.cwd, call.args];
  const outcome = enter(call, /^[+-]/.test(spelling) ? UNKNOWN : spelling);
  if (outcome.ok !== false) call.shell.folders.push(from);
  return outcome;
});

const popd = reader((call) => enter(call, call.shell.folders.pop() ?? UNKNOWN));

export function assign(shell: Shell, words: string[]): void {
  for (const word of words) {
    const [, name, value = ''] = /^(\w+)=(.*)$/s.exec(word) ?? [];
    if (name) shell.variables.set(name, value);
  }
}

const declare = reader(({ args, shell }) => {
  assign(shell, args);
  return DONE;
});

const forgets = (value: string, outcome: Outcome): Program =>
  reader(({ args, shell }) => {
    for (const name of args) shell.variables.set(name, value);
    return outcome;
  });

const leaves = (leaving: Shell['leaving']): Program =>
  reader(({ args: [code], shell }) => {
    shell.leaving = leaving;
    return code === undefined || !isKnown(code) ? { ...DONE, ok: undefined } : { ...DONE, ok: code === '0' };
  });

function holds(call: Call, words: string[]): boolean | undefined {
  const { scene, shell } = call;
  const [first, second = '', third] = words;
  if (!words.every(isKnown) || words.length > 4) return undefined;
  if (first === '!') {
    const inner = holds(call, words.slice(1));
    return inner === undefined ? undefined : !inner;
  }
  if (words.length === 3 && /^(==?|!=)$/.test(second)) return (first === third) === (second !== '!=');
  if (words.length !== 2) return undefined;
  if (first === '-n' || first === '-z') return (second === '') === (first === '-z');
  const path = scene.disk.target(shell.cwd, second);
  const kind = scene.disk.kind(path);
  if (!isKnown(path) || (!kind && scene.unsure)) return undefined;
  if (first === '-e') return kind !== undefined;
  return first === '-f' ? kind === 'file' : first === '-d' ? kind === 'folder' : undefined;
}

export const BUILTINS: Record<string, Program> = {
  cd,
  chdir: cd,
  'set-location': cd,
  pushd,
  'push-location': pushd,
  popd,
  'pop-location': popd,
  export: declare,
  declare,
  local: declare,
  readonly: declare,
  read: forgets(UNKNOWN, UNSURE),
  unset: forgets('', DONE),
  exit: leaves('exit'),
  return: leaves('return'),
  break: leaves('break'),
  continue: leaves('continue'),
  test: reader((call) => ({ ok: holds(call, call.args), output: '' })),
  '[': reader((call) => ({ ok: holds(call, call.args.slice(0, -1)), output: '' })),
  set: reader(({ args, shell }) => {
    for (const arg of args) if (/^[-+][a-z]*e/.test(arg)) shell.stopsAtFailure = arg.startsWith('-');
    return DONE;
  }),
};
