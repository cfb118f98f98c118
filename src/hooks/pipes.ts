import { readSync, writeSync } from 'node:fs';
import { sleep, steadyNow } from '../base/clock.js';
import { errorCode } from '../base/errors.js';

const MOST_INPUT_BYTES = 32 * 1024 * 1024;

interface PipeBinding {
  Pipe: new (type: number) => { open(descriptor: number): number };
}

/**
 * Makes reads of standard input return at once, so that input that never ends cannot outlast our deadline.
 * `process.stdin` does the same, but takes a quarter of the hook's time to load.
 */
function unblockInput(): boolean {
  try {
    const { Pipe } = (process as unknown as { binding(name: string): PipeBinding }).binding('pipe_wrap');
    return process.platform !== 'win32' && new Pipe(0).open(0) === 0;
  } catch {
    return false;
  }
}

async function* unblockedInput(): AsyncGenerator<Buffer> {
  for (;;) {
    const buffer = Buffer.allocUnsafe(64 * 1024);
    try {
      const bytes = readSync(0, buffer);
      if (bytes === 0) return;
      yield buffer.subarray(0, bytes);
    } catch (error) {
      if (errorCode(error) !== 'EAGAIN') throw error;
      await sleep(1);
    }
  }
}

export async function readInput(): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of unblockInput() ? unblockedInput() : (process.stdin as AsyncIterable<Buffer>)) {
    bytes += chunk.length;
    if (bytes > MOST_INPUT_BYTES) throw new Error('its input is over 32 MiB');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Returns only when the client can read all of it, and throws if the client has gone. */
export function writeFully(descriptor: 1 | 2, text: string): void {
  const deadline = steadyNow() + 200;
  for (let rest = Buffer.from(text); rest.length > 0; ) {
    try {
      rest = rest.subarray(writeSync(descriptor, rest));
    } catch (error) {
      if (errorCode(error) !== 'EAGAIN' || steadyNow() > deadline) throw error;
    }
  }
}
