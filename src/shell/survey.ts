// The quick look at a command's text that decides whether the disk and git need be asked at all.
import { type Command, forEachChild, type ParsedScript, type SyntaxNode } from 'unbash';
import type { Reading } from './effects.js';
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

export function survey(script: ParsedScript): Pick<Reading, 'scripts' | 'leavesJob'> & { nature: Nature } {
  const scripts: string[] = [];
  let leavesJob = false;
  const found = new Set<Nature | 'unreadable'>();

  function visitScript(text: string, windows: boolean | undefined, depth: number): void {
    const parsed = parseScript(text, windows);
    if (parsed) visit(parsed, depth);
    // A variable may turn out to hold a command that we know.
    else found.add(isKnown(text) ? 'unknown' : 'changes');
  }

  function visitWords([name, ...args]: string[], input: string, depth: number): void {
    if (name === undefined) return;
    const nature = name === UNKNOWN ? 'changes' : (programNamed(name)?.nature(args, input) ?? 'unknown');
    if (nature === 'unknown') scripts.push(input, ...args.filter((_, at) => INLINE.test(args[at - 1] ?? '')));
    if (depth > DEEPEST) found.add('unreadable');
    else if (typeof nature === 'string') found.add(nature);
    else if ('words' in nature) visitWords(nature.words, input, depth + INNER_LEVELS);
    else visitScript(nature.script, nature.windows, depth + INNER_LEVELS);
  }

  function visitCommand({ name, args, redirects }: Command, depth: number): void {
    const input = redirects.map(inputOf).findLast(Boolean);
    if (name) visitWords([name, ...args].map(plainText), input ? plainText(input) : UNKNOWN, depth);
  }

  function visit(node: SyntaxNode, depth: number): void {
    if (depth > DEEPEST || (node.type === 'Script' && node.errors?.length)) found.add('unreadable');
    if (found.has('unreadable')) return;
    if (node.type === 'Statement' && node.background) leavesJob = true;
    if (node.type === 'Command') visitCommand(node, depth);
    if (node.type === 'Redirect' && writtenBy(node)) found.add('changes');
    forEachChild(node, (child) => visit(child, depth + 1));
  }

  visit(script, 0);
  const known = found.has('changes') ? 'changes' : found.has('unknown') ? 'unknown' : 'reads';
  return { nature: found.has('unreadable') ? 'unknown' : known, scripts, leavesJob };
}
