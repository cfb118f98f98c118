import { BadInput } from '../../base/errors.js';
import { figure } from '../../base/text.js';
import { checkNoNul, LIMITS } from '../limits.js';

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
