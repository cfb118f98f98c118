import { BadInput } from '../base/errors.js';
import { figure, flattened } from '../base/text.js';

export const LIMITS = {
  messageBytes: 32 * 1024,
  metadataBytes: 8 * 1024,
  metadataDepth: 20,
  shortText: 1000,
  count: 100,
  recipients: 50,
  resources: 100,
  claims: 1000,
  wildcards: 8,
  /** Unfinished ones in a room. As many finished ones are kept. */
  tasks: 500,
  /** In a task's history. Older ones go. */
  taskEvents: 30,
  prerequisites: 20,
  title: 200,
  name: 32,
  pins: 20,
  pin: 300,
  /** For comparing one call's resources with the claims that are held. About a second. */
  comparisonSteps: 30_000_000,
  evidenceFiles: 200,
  /** A path or branch in a task's evidence. Linux allows no longer path. */
  evidenceText: 4096,
  roomFileBytes: 256 * 1024 * 1024,
  /** An import holds the store's lock while it writes. A room can have 11,000 tasks: 500 unfinished with 20 prerequisites each, and 500 more. */
  roomFile: { messages: 200_000, tasks: 11_000, resources: 100_000, pins: 1000 },
} as const;

export function checkNoNul(argument: string, text: string): void {
  if (text.includes('\0'))
    throw new BadInput(`${argument} holds a NUL character.`, 'Remove it: only text can be stored.', { argument });
}

/** For a query, status, reason, note or path. */
export function checkShortText(argument: string, text: string, limit: number = LIMITS.shortText): string {
  checkNoNul(argument, text);
  const length = text.length > limit ? [...text].length : text.length;
  if (length > limit) {
    throw new BadInput(
      `${argument} has ${figure(length)} characters, and the limit is ${figure(limit)}.`,
      'Shorten it.',
      {
        argument,
      },
    );
  }
  return text;
}

/** For a title or a pin, which is kept as one line. */
export function checkLine(argument: string, text: string, limit: number, fix: string): string {
  checkNoNul(argument, text);
  const line = flattened(text);
  if (line === '') throw new BadInput(`${argument} is blank or missing.`, fix, { argument });
  return checkShortText(argument, line, limit);
}

/** Undefined for a blank one. */
export function checkNote(text: string | undefined): string | undefined {
  return text?.trim() ? checkShortText('note', text).toWellFormed() : undefined;
}

export const DEFAULT_WAKE_LIMIT = 20;
