// A message or a note that is too long for a client is given in parts, and stays unseen until the last.

import type { Message } from '../../store/history/message.js';
import type { Member } from '../../store/members.js';
import type { Note } from '../../store/notes.js';

/** A message, or with `start` or `end` only those characters of its text. */
export interface Part extends Message {
  start?: number;
  end?: number;
}

/** How many characters have been given of each text that is under way. */
export type PartsGiven = Record<string, number>;

export function wholeText({ content, metadata }: Message): string {
  return content + (metadata ? `\nmetadata: ${JSON.stringify(metadata)}` : '');
}

/** With the time, because `init` gives messages new numbers. */
export const keyOfMessage = ({ id, timestamp }: Message): string => `${id}@${timestamp}`;

export const keyOfNote = ({ key }: Note): string => `note ${key}`;

export const progressOf = ({ parts }: Member): PartsGiven => JSON.parse(parts ?? '{}') as PartsGiven;

/** A text that is forgotten here starts again from its beginning. */
const MOST_UNDER_WAY = 100;

export function storedProgress(progress: PartsGiven): string | null {
  const entries = Object.entries(progress).slice(-MOST_UNDER_WAY);
  return entries.length > 0 ? JSON.stringify(Object.fromEntries(entries)) : null;
}

/** Notes in `progress` that these characters were given, and says whether all have been. A part after a gap counts for nothing. */
export function advance(progress: PartsGiven, key: string, { start = 0, end }: Pick<Part, 'start' | 'end'>): boolean {
  const given = progress[key] ?? 0;
  if (start > given) return false;
  if (end === undefined) delete progress[key];
  else progress[key] = Math.max(given, end);
  return end === undefined;
}
