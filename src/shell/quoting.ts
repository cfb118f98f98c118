import { shellWord } from '../base/quoting.js';
import { isKnown } from './unknown.js';

/** Nothing if a word is not known. */
export function commandLine(words: string[]): string | undefined {
  return words.every(isKnown) ? words.map(shellWord).join(' ') : undefined;
}
