// One simple command: its words, variables and redirections, and the program that it names.
import type { Command, Redirection, SyntaxNode } from 'unbash';
import { DONE, FAILED, type Inner, type Outcome, type Shell, subshell, UNSURE } from './program.js';
import { programNamed } from './programs/index.js';
import type { Scene } from './scene.js';
import { parseScript } from './syntax.js';
import { UNKNOWN } from './unknown.js';
import { argumentsOf, inputOf, type Surroundings, textOf, withHome, writtenBy } from './words.js';

export interface Position {
  scene: Scene;
  shell: Shell;
  input: string;
  depth: number;
  /** It is a condition, whose failure does not end a shell under `set -e`. */
  tested: boolean;
  follow(node: SyntaxNode, place: Position): Promise<Outcome>;
}

export function surroundings(place: Position): Surroundings {
  const { shell, scene } = place;
  return {
    shell,
    scene,
    outputOf: async (script) =>
      script ? (await place.follow(script, { ...place, shell: subshell(shell) })).output : UNKNOWN,
  };
}

export async function redirected(
  redirects: readonly Redirection[],
  place: Position,
  run: (place: Position) => Promise<Outcome>,
): Promise<Outcome> {
  const { scene, shell } = place;
  let { input } = place;
  let keepsOutput = true;
  for (const redirect of redirects) {
    const [text, target] = [inputOf(redirect), writtenBy(redirect)];
    if (text) input = (await textOf(text, surroundings(place))) + (redirect.type === 'HereString' ? '\n' : '');
    else if (redirect.operator.startsWith('<')) input = UNKNOWN;
    else if (redirect.descriptor?.type !== 'FileDescriptor' || redirect.descriptor.value === 1) keepsOutput = false;
    if (!target) continue;
    const [name, another] = await argumentsOf(target, surroundings(place));
    if (!name || another) return FAILED;
    const first = scene.effects.length;
    if (!scene.write([scene.disk.target(shell.cwd, name)], !redirect.operator.endsWith('>>'))) return FAILED;
    scene.name(first, shell.cwd, [name]);
  }
  const outcome = await run({ ...place, input });
  return keepsOutput ? outcome : { ...outcome, output: '' };
}

async function followInner(inner: Inner, place: Position): Promise<Outcome> {
  if ('words' in inner) return followProgram(inner.words, place);
  place.scene.budget.spend('characters', inner.script.length * 10);
  const script = parseScript(inner.script, inner.windows);
  if (script) return place.follow(script, place);
  place.scene.unsure = true;
  return UNSURE;
}

async function followProgram([name, ...args]: string[], place: Position): Promise<Outcome> {
  if (name === undefined) return DONE;
  const { scene, shell, input } = place;
  scene.budget.spend('commands');
  scene.budget.spend('characters', args.length * 10);
  const program = programNamed(name);
  if (!program || program.nature(args, input) === 'unknown') scene.unsure = true;
  const follow = (inner: Inner, within: Shell) => followInner(inner, { ...place, shell: within });
  const first = scene.effects.length;
  const outcome = (await program?.predict?.({ args, input, shell, scene, follow })) ?? UNSURE;
  scene.name(first, shell.cwd, args);
  scene.budget.spend('characters', outcome.output.length);
  return outcome;
}

async function followWords(words: string[], place: Position): Promise<Outcome> {
  const { shell } = place;
  const body = shell.functions.get(words[0] ?? '');
  if (!body) return followProgram(words, place);
  const before = setVariables(
    shell,
    [...'123456789'].map((digit) => [digit, words[Number(digit)] ?? '']),
  );
  const outcome = await place.follow(body, place);
  setVariables(shell, before);
  if (shell.leaving === 'return') shell.leaving = undefined;
  return outcome;
}

type Settings = [name: string, value: string | undefined][];

/** Gives the values that they had. */
function setVariables({ variables }: Shell, settings: Settings): Settings {
  const before: Settings = settings.map(([name]) => [name, variables.get(name)]);
  for (const [name, value] of settings) {
    if (value === undefined) variables.delete(name);
    else variables.set(name, value);
  }
  return before;
}

export async function followCommand(command: Command | string[], place: Position): Promise<Outcome> {
  if (Array.isArray(command)) return followProgram(command, place);
  const { shell } = place;
  const around = surroundings(place);
  const words: string[][] = [];
  for (const word of command.name ? [command.name, ...command.args] : []) words.push(await argumentsOf(word, around));
  let before: Settings = [];
  let substitutes = false;
  for (const item of command.prefix) {
    if (item.type !== 'Assignment') continue;
    const { name, value, append, index } = item;
    const text = value.type === 'Word' && !append && !index ? await textOf(value, around) : UNKNOWN;
    substitutes ||= /\$\(|`/.test(item.text);
    before = [...setVariables(shell, [[name, item.text.includes('=~') ? withHome(text, shell) : text]]), ...before];
  }
  const outcome = await redirected(command.redirects, place, (inside) => followWords(words.flat(), inside));
  // Variables that come before a program are set for it alone.
  if (command.name) setVariables(shell, before);
  return !command.name && substitutes ? { ...outcome, ok: undefined } : outcome;
}
