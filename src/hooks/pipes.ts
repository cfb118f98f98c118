import { decodeText, isRecord, parseJson } from '../base/files.js';
import type { Payload } from '../clients/client.js';

const MOST_INPUT_BYTES = 32 * 1024 * 1024;

/** Listens, since iterating would also wait for the stream to close, which takes longer than reading it. */
function readInput(): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    process.stdin
      .on('data', (chunk: Buffer) => {
        bytes += chunk.length;
        if (bytes > MOST_INPUT_BYTES) reject(new Error('its input is over 32 MiB'));
        else chunks.push(chunk);
      })
      .on('end', () => resolve(Buffer.concat(chunks)))
      .on('error', reject);
  });
}

export async function readPayload(): Promise<Payload> {
  const text = decodeText(await readInput(), false).trim();
  if (text === '') throw new Error('its input is empty');
  const payload = parseJson(text);
  if (!isRecord(payload)) throw new Error('its input is not a JSON object');
  return payload;
}

/** Resolves only when the client can read all of it, and rejects if the client has gone. */
export function writeLine(stream: NodeJS.WriteStream, text: string): Promise<void> {
  return new Promise((resolve, reject) => {
    stream.on('error', reject).write(`${text}\n`, (error) => (error ? reject(error) : resolve()));
  });
}
