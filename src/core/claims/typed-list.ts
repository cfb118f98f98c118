import { resolve } from 'node:path';
import { statOf } from '../../base/files.js';

/** Something in quotes, or a run up to the next comma that is outside a glob's braces. */
const ITEM = /"([^"]*)"|((?:\{[^{}]*\}|[^,"])+)/g;
const WORD = /(?:\{[^{}]*\}|\S)+/g;

/** The resources in a form's field. Commas and spaces separate them, except in quotes and in the name of a file that exists. */
export function splitTypedList(text: string, directory: string): string[] {
  return [...text.matchAll(ITEM)].flatMap(([, inQuotes, bare = '']) => {
    if (inQuotes !== undefined) return inQuotes;
    const words = bare.match(WORD) ?? [];
    return words.length > 1 && statOf(resolve(directory, bare.trim())) ? bare.trim() : words;
  });
}
