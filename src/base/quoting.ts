import { visible } from './text.js';

/** A word that a POSIX shell reads back as it is, on one line. */
export function shellWord(word: string): string {
  if (/^[\w/.:@+=,-]+$/.test(word)) return word;
  if (visible(word) === word) return `'${word.replaceAll("'", "'\\''")}'`;
  return `$'${visible(word.replace(/[\\']/g, '\\$&'))}'`;
}
