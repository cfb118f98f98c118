import { attempt } from '../base/errors.js';
import { readPart } from '../base/files.js';
import type { Payload } from './client.js';
import { objectOf } from './common.js';

/** A transcript grows without bound, and only its end tells how a turn ended. */
const TAIL_BYTES = 65_536;

/** The last messages in a transcript, oldest first. None if it cannot be read. */
export function lastMessages(file: string | undefined): Payload[] {
  const tail = (file && attempt(() => readPart(file, 'end', TAIL_BYTES).toString())) ?? '';
  return tail
    .split('\n')
    .map(objectOf)
    .flatMap((record) => (typeof record?.type === 'string' ? [record] : []));
}
