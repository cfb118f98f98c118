import { writeSync } from 'node:fs';
import { errorCode } from '../base/errors.js';

const MOST_INPUT_BYTES = 32 * 1024 * 1024;

export function readInput(): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  return new Promise((resolve, reject) => {
    process.stdin
      .on('data', (chunk: Buffer) => {
        bytes += chunk.length;
        // The rest is still read, so that the client does not write into a closed pipe.
        if (bytes <= MOST_INPUT_BYTES) chunks.push(chunk);
      })
      .on('end', () =>
        bytes > MOST_INPUT_BYTES ? reject(new Error('its input is over 32 MiB')) : resolve(Buffer.concat(chunks)),
      )
      .on('error', reject);
  });
}

/** Returns only when the client can read all of it, and throws if the client has gone. */
export function writeFully(descriptor: 1 | 2, text: string): void {
  const deadline = Date.now() + 200;
  for (let rest = Buffer.from(text); rest.length > 0; ) {
    try {
      rest = rest.subarray(writeSync(descriptor, rest));
    } catch (error) {
      if (errorCode(error) !== 'EAGAIN' || Date.now() > deadline) throw error;
    }
  }
}
