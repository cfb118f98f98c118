// The quick look at a command's text that decides whether the disk and git need be asked at all.
import { type Command, type CommandArgument, forEachChild, type SyntaxNode } from 'unbash';
import type { Reading } from './effects.js';
import { type Name, quotedIn } from './named.js';
import type { Nature } from './program.js';
import { programNamed } from './programs/index.js';
import { parseScript } from './syntax.js';
import { isKnown, UNKNOWN } from './unknown.js';
import { inputOf, plainText, writtenBy } from './words.js';

/** Of the syntax tree, in which a subshell takes three levels. */
const DEEPEST = 80;
/** A program that runs another counts as this many levels, because its text is read again. */
const INNER_LEVELS = 8;

/** The options after which interpreters take a program's text. */
const INLINE = /^(-[a-zA-Z]*[ceEpr]|--eval|--print|eval)$/;

interface Survey extends Pick<Reading, 'scripts' | 'leavesJob'> {
  nature: Nature;
  /** Each program that it runs, with its arguments. */
  commands: string[][];
  /** All that may be a file's name. */
  names: Name[];
}

export function survey(script: SyntaxNode): Survey {
  const [commands, names]: [Survey['commands'], Name[]] = [[], []];
  let moves: string[] = [];
  const scripts: string[] = [];
  let leavesJob = false;
  const found = new Set<Nature | 'unreadable'>();

  function noteName(word: CommandArgument): void {
    if (word.type === 'Word')
      names.push({ text: plainText(word), isGlob: word.parts?.some(({ type }) => type === 'Glob') === true, moves });
    else if (word.value.type === 'Word') noteName(word.value);
  }

  function visitScript(text: string, windows: boolean | undefined, depth: number): void {
    const [parsed, outside] = [parseScript(text, windows), moves];
    if (parsed) visit(parsed, depth);
    // A variable may turn out to hold a command that we know.
    else found.add(isKnown(text) ? 'unknown' : 'changes');
    moves = outside;
  }

  function visitWords([name, ...args]: string[], input: string, depth: number): void {
    if (name === undefined) return;
    const nature = name === UNKNOWN ? 'changes' : (programNamed(name)?.nature(args, input) ?? 'unknown');
    const inline = nature === 'unknown' ? [input, ...args.filter((_, at) => INLINE.test(args[at - 1] ?? ''))] : [];
    scripts.push(...inline);
    for (const text of inline.flatMap(quotedIn)) names.push({ text, isGlob: false, moves });
    commands.push([name, ...args]);
    if (/^(cd|pushd|set-location)$/i.test(name)) moves = [...moves, args.at(-1) ?? '~'].slice(-DEEPEST);
    if (depth > DEEPEST) found.add('unreadable');
    else if (typeof nature === 'string') found.add(nature);
    else if ('words' in nature) visitWords(nature.words, input, depth + INNER_LEVELS);
    else visitScript(nature.script, nature.windows, depth + INNER_LEVELS);
  }

  function visitCommand({ name, args, prefix, redirects }: Command, depth: number): void {
    for (const word of [...prefix.filter((one) => one.type === 'Assignment'), ...args]) noteName(word);
    const input = redirects.map(inputOf).findLast(Boolean);
    if (name) visitWords([name, ...args].map(plainText), input ? plainText(input) : UNKNOWN, depth);
  }

  function visit(node: SyntaxNode, depth: number): void {
    if (depth > DEEPEST || (node.type === 'Script' && node.errors?.length)) found.add('unreadable');
    if (found.has('unreadable')) return;
    if (node.type === 'Statement' && node.background) leavesJob = true;
    if (node.type === 'Command') visitCommand(node, depth);
    if (node.type === 'Redirect' && writtenBy(node)) found.add('changes');
    if (node.type === 'Redirect' && node.operator === '<' && node.target) noteName(node.target);
    if (node.type === 'For') node.wordlist?.forEach(noteName);
    const outside = moves;
    forEachChild(node, (child) => visit(child, depth + 1));
    if (node.type === 'Subshell') moves = outside;
  }

  visit(script, 0);
  const known = found.has('changes') ? 'changes' : found.has('unknown') ? 'unknown' : 'reads';
  return { nature: found.has('unreadable') ? 'unknown' : known, scripts, leavesJob, commands, names };
}
