import { isAscii } from 'node:buffer';
import { BadInput } from '../../base/errors.js';
import { fold } from '../../base/text.js';
import type { Message } from '../../store/message.js';
import type { Sieve } from '../../store/paging.js';
import { checkShortText } from '../limits.js';
import { sameName } from './names.js';

export type Matcher = ((message: Message) => boolean) & { sieve?: Sieve | undefined };

export interface Search {
  query: string;
  from?: string | undefined;
}

/** Whether folding could make a word that the bytes do not spell: ß becomes ss, and a dot above an i drops out. */
function foldsIntoAscii(bytes: string): boolean {
  const foreign = Buffer.from((bytes.match(/[\x80-\xff]+/g) ?? []).join(' '), 'latin1').toString();
  return /[!-~]|\u0307/.test(fold(foreign));
}

/** Looks for the words in undecoded JSON, which is several times quicker than parsing and folding it. */
function sieveFor(words: string[]): Sieve | undefined {
  // Printable ASCII other than quotes and backslashes reads the same in JSON as in the text.
  const plain = words.filter((word) => /^[!#-[\]-~]+$/.test(word));
  if (plain.length === 0) return undefined;
  const patterns = plain.map((word) => new RegExp(word.replace(/\W/g, '\\$&'), 'i'));
  return (json) => {
    const bytes = json.toString('latin1');
    return patterns.every((pattern) => pattern.test(bytes)) || (!isAscii(json) && foldsIntoAscii(bytes));
  };
}

/** A message matches when it holds every word of the query. */
export function matcher({ query, from }: Search): Matcher {
  const words = fold(checkShortText('query', query)).split(/\s+/).filter(Boolean);
  if (words.length === 0) throw new BadInput('query is blank. Give one or more words to look for.');
  const sender = from && checkShortText('from', from).trim().replace(/^@/, '');
  const matches = (message: Message): boolean => {
    if (sender && !sameName(message.sender, sender)) return false;
    const text = fold(message.content);
    return words.every((word) => text.includes(word));
  };
  return Object.assign(matches, { sieve: sieveFor(words) });
}
