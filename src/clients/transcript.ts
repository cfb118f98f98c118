import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import type { Payload } from './client.js';
import { objectOf } from './common.js';

/** A transcript grows without bound, and only its end tells how a turn ended. */
const TAIL_BYTES = 65_536;

function tailOf(file: string): string {
  // Opening a pipe would otherwise wait for a writer.
  const descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const { size } = fstatSync(descriptor);
    const bytes = Buffer.alloc(Math.min(size, TAIL_BYTES));
    return bytes.toString('utf8', 0, readSync(descriptor, bytes, 0, bytes.length, size - bytes.length));
  } finally {
    closeSync(descriptor);
  }
}

/** The last messages in a transcript, oldest first. None if it cannot be read. */
export function lastMessages(file: string | undefined): Payload[] {
  try {
    const records = file ? tailOf(file).split('\n').map(objectOf) : [];
    return records.flatMap((record) => (typeof record?.type === 'string' ? [record] : []));
  } catch {
    return [];
  }
}
