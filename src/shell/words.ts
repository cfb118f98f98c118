// From a word as it is written to the arguments that a program gets.
import { homedir } from 'node:os';
import { expand as expandBraces } from 'brace-expansion';
import type { CommandArgument, ParsedScript, Redirection, Word, WordPart } from 'unbash';
import { asPattern, asText, expandGlob } from './globs.js';
import type { Shell } from './program.js';
import type { Scene } from './scene.js';
import { isKnown, UNKNOWN } from './unknown.js';

const MOST_ALTERNATIVES = 256;

export interface Surroundings {
  shell: Shell;
  scene: Scene;
  outputOf(script: ParsedScript | undefined): Promise<string>;
}

type Text = Pick<Word, 'text' | 'parts'> & { value?: string };

function plainPart(part: WordPart): string {
  if (part.type === 'DoubleQuoted') return part.parts.map(plainPart).join('');
  return 'value' in part ? part.value : UNKNOWN;
}

/** A word without its quotes, as far as its text alone tells. */
export function plainText(word: Text | CommandArgument): string {
  if ('name' in word) return `${word.name}=${word.value.type === 'Word' ? plainText(word.value) : UNKNOWN}`;
  return word.parts ? word.parts.map(plainPart).join('') : (word.value ?? word.text);
}

/** The text of a here-document or here-string. */
export function inputOf(redirect: Redirection): Text | undefined {
  if (redirect.type === 'Redirect') return undefined;
  return redirect.type === 'HereDoc' ? redirect.body : redirect.target;
}

/** The word that names the file which a redirection writes. */
export function writtenBy(redirect: Redirection): Word | undefined {
  if (redirect.type !== 'Redirect' || !redirect.target || redirect.operator.startsWith('<')) return undefined;
  const { value } = redirect.target;
  if (redirect.operator === '>&' && /^(\d+-?|-)$/.test(value)) return undefined;
  return /^(\/dev\/(null|stdout|stderr|tty)|nul|\$null)$/i.test(value) ? undefined : redirect.target;
}

function variable(name: string, { variables, cwd }: Shell): string {
  return variables.get(name) ?? (name === 'PWD' ? cwd : name === 'HOME' ? homedir() : UNKNOWN);
}

async function partValue(part: WordPart, around: Surroundings): Promise<string> {
  switch (part.type) {
    case 'DoubleQuoted':
      return textOf(part, around);
    case 'SimpleExpansion':
      return variable(part.text.slice(1), around.shell);
    case 'ParameterExpansion':
      return part.operation || part.prefix || part.index ? UNKNOWN : variable(part.parameter, around.shell);
    case 'CommandExpansion':
      return (await around.outputOf(part.script)).replace(/(?<!\n)\n+$/, '');
    case 'ProcessSubstitution':
      await around.outputOf(part.script);
      return UNKNOWN;
    default:
      return plainPart(part);
  }
}

/** A word that is neither split nor matched with files, as in an assignment. */
export async function textOf(word: Text, around: Surroundings): Promise<string> {
  let text = word.parts ? '' : plainText(word);
  for (const part of word.parts ?? []) {
    const value = await partValue(part, around);
    around.scene.budget.spend('characters', value.length);
    text += value;
  }
  return text;
}

export const withHome = (text: string, shell: Shell): string =>
  text.replace(/^~(?=\/|$)/, () => variable('HOME', shell));

/** Each way to spell a part, as the patterns that it is split into. */
async function alternativesOf(part: WordPart, around: Surroundings): Promise<string[][]> {
  if (part.type === 'Literal' || part.type === 'Glob') return [[part.text.replaceAll('\\\n', '')]];
  if (part.type === 'BraceExpansion') {
    if (/["'$`\\]/.test(part.text) || part.text.length > 1000) return [[UNKNOWN]];
    return expandBraces(part.text, { max: MOST_ALTERNATIVES + 1 }).map((pattern) => [pattern]);
  }
  const value = await partValue(part, around);
  if (part.type.endsWith('Quoted')) return [[asPattern(value)]];
  const pattern = value.replace(/[\\~]/g, '\\$&');
  return [around.shell.variables.has('IFS') ? [UNKNOWN] : pattern.split(/[ \t\n]+/)];
}

export async function argumentsOf(word: CommandArgument, around: Surroundings): Promise<string[]> {
  const { shell, scene } = around;
  if (word.type === 'Assignment')
    return [`${word.name}=${word.value.type === 'Word' && !word.append ? await textOf(word.value, around) : UNKNOWN}`];
  let spellings = [[word.parts ? '' : word.text.replaceAll('\\\n', '')]];
  for (const part of word.parts ?? []) {
    const alternatives = await alternativesOf(part, around);
    if (spellings.length * alternatives.length > MOST_ALTERNATIVES) return [UNKNOWN];
    spellings = spellings.flatMap((before) =>
      alternatives.map(([first, ...rest]) => [...before.slice(0, -1), `${before.at(-1)}${first}`, ...rest]),
    );
    for (const pattern of spellings.flat()) scene.budget.spend('characters', 10 + pattern.length);
  }
  const keepsEmpty = word.parts?.some(({ type }) => type.endsWith('Quoted'));
  return spellings
    .flat()
    .filter((pattern) => pattern || keepsEmpty)
    .flatMap((pattern) => {
      if (/^~[^/]/.test(pattern)) return UNKNOWN;
      const whole = pattern.startsWith('~') ? asPattern(withHome('~', shell)) + pattern.slice(1) : pattern;
      if (!isKnown(whole)) return asText(whole);
      const names = expandGlob(whole, shell.cwd, scene.disk);
      if (names[0] === asText(whole) && !/\$\(|`/.test(word.text)) scene.literals.add(asText(whole));
      return names;
    });
}
