import { isKnown } from './unknown.js';

const INVISIBLE = /[\p{Cc}\p{Cf}\u2028\u2029]/u;

const asBytes = (character: string): string =>
  character === '\n' ? '\\n' : Buffer.from(character).toString('hex').replace(/../g, '\\x$&');

function quoteWord(word: string): string {
  if (/^[\w./+-][\w./+=@:-]*$/.test(word)) return word;
  if (!INVISIBLE.test(word)) return `'${word.replaceAll("'", "'\\''")}'`;
  // This form keeps the command on one line, with nothing in it that cannot be seen.
  return `$'${word.replace(/['\\]/g, '\\$&').replace(new RegExp(INVISIBLE, 'gu'), asBytes)}'`;
}

/** Nothing if a word is not known. */
export function commandLine(words: string[]): string | undefined {
  return words.every(isKnown) ? words.map(quoteWord).join(' ') : undefined;
}
