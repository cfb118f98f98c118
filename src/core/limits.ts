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
  prerequisites: 20,
  title: 200,
  name: 32,
  pins: 20,
  pin: 300,
  /** For comparing one call's resources with the claims that are held. About a second. */
  comparisonSteps: 30_000_000,
  roomFileBytes: 256 * 1024 * 1024,
} as const;

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

function checkNoNul(argument: string, text: string): void {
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

export function isDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isDeeperThan(inner, levels - 1));
}

function metadataBytes(metadata: Record<string, unknown>): number {
  if (isDeeperThan(metadata, LIMITS.metadataDepth)) {
    throw new BadInput(`metadata is nested more than ${LIMITS.metadataDepth} levels deep.`, 'Flatten it.', {
      argument: 'metadata',
    });
  }
  const json = JSON.stringify(metadata, (key, value: unknown) => {
    checkNoNul('metadata', typeof value === 'string' ? key + value : key);
    return value;
  });
  const bytes = Buffer.byteLength(json);
  if (bytes > LIMITS.metadataBytes) {
    throw new BadInput(
      `metadata has ${figure(bytes)} bytes, and the limit is 8 KiB.`,
      'Put the data in a file and send its path.',
      { argument: 'metadata' },
    );
  }
  return bytes;
}

export function messageTooLarge(): BadInput {
  return new BadInput(
    'message, with its metadata, is over the limit of 32 KiB.',
    "Write it to a file and send the file's path instead.",
    { argument: 'message' },
  );
}

export function checkMessage(content: string, metadata: Record<string, unknown> | undefined): void {
  if (content.trim() === '')
    throw new BadInput('message is blank.', 'Write what the others should know.', { argument: 'message' });
  checkNoNul('message', content);
  if (Buffer.byteLength(content) + (metadata ? metadataBytes(metadata) : 0) > LIMITS.messageBytes)
    throw messageTooLarge();
}
