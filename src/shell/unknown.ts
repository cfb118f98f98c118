import { shellWord } from '../base/quoting.js';

/** Stands for text that only running the command would give. No real argument can hold this character. */
export const UNKNOWN = '\0';
export const isKnown = (text: string): boolean => !text.includes(UNKNOWN);

/** Nothing if a word is not known. */
export function commandLine(words: string[]): string | undefined {
  return words.every(isKnown) ? words.map(shellWord).join(' ') : undefined;
}
