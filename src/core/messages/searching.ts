import { BadInput } from '../../base/errors.js';
import { fold } from '../../base/text.js';
import type { Message } from '../../store/history/message.js';
import { checkShortText } from '../limits.js';
import { sameName } from './names.js';

export type Matcher = (message: Message) => boolean;

export interface Search {
  query: string;
  from?: string | undefined;
}

function foldedQuery(query: string): string {
  const folded = fold(checkShortText('query', query)).trim();
  if (!folded) throw new BadInput('query is blank.', 'Give one or more words to look for.', { argument: 'query' });
  return folded;
}

/** A message matches when it holds every word of the query. */
export function matcher({ query, from }: Search): Matcher {
  const words = foldedQuery(query).split(/\s+/);
  const sender = from && checkShortText('from', from).trim().replace(/^@/, '');
  return (message) => {
    if (sender && !sameName(message.sender, sender)) return false;
    const text = fold(message.content);
    return words.every((word) => text.includes(word));
  };
}

/** `text` is the message's content, folded. */
type Term = (message: Message, text: string) => boolean;

function phraseTerm(phrase: string): Term {
  const spaced = (text: string): string => text.replace(/\s+/g, ' ');
  const wanted = spaced(phrase);
  return (_, text) => spaced(text).includes(wanted);
}

function wordTerm(word: string): Term {
  if (!/^#\d+$/.test(word)) return ({ sender }, text) => text.includes(word) || sameName(sender, word);
  const cited = new RegExp(`${word}(?!\\d)`);
  return ({ id }, text) => `#${id}` === word || cited.test(text);
}

/** For the dashboard's one search box. Every term must match: a "quoted phrase", a #number, or a word of the text or the sender's name. */
export function searchBoxMatcher(query: string): Matcher {
  const terms = [...foldedQuery(query).matchAll(/["“„]([^"“”]+)["“”](?!\S)|\S+/g)].map(([word, phrase]) =>
    phrase === undefined ? wordTerm(word) : phraseTerm(phrase),
  );
  return (message) => {
    const text = fold(message.content);
    return terms.every((term) => term(message, text));
  };
}
