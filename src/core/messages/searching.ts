import { BadInput } from '../../base/errors.js';
import { fold } from '../../base/text.js';
import type { Message } from '../../store/message.js';
import { checkShortText } from '../limits.js';
import { sameName } from './names.js';

export type Matcher = (message: Message) => boolean;

export interface Search {
  query: string;
  from?: string | undefined;
}

/** A message matches when it holds every word of the query. */
export function matcher({ query, from }: Search): Matcher {
  const words = fold(checkShortText('query', query)).split(/\s+/).filter(Boolean);
  if (words.length === 0)
    throw new BadInput('query is blank.', 'Give one or more words to look for.', { argument: 'query' });
  const sender = from && checkShortText('from', from).trim().replace(/^@/, '');
  return (message) => {
    if (sender && !sameName(message.sender, sender)) return false;
    const text = fold(message.content);
    return words.every((word) => text.includes(word));
  };
}
