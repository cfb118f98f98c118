import { decodeText, isRecord } from '../base/files.js';
import type { Payload } from '../clients/client.js';

const MOST_INPUT_BYTES = 32 * 1024 * 1024;

async function readInput(): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes > MOST_INPUT_BYTES) throw new Error('its input is over 32 MiB');
    chunks.push(chunk);
  }
  return decodeText(Buffer.concat(chunks), false);
}

export async function readPayload(): Promise<Payload> {
  const text = (await readInput()).trim();
  if (text === '') throw new Error('its input is empty');
  let payload: unknown;
  try {
    payload = JSON.parse(text);
  } catch {
    // The parser's message would copy part of the input into the log.
  }
  if (!isRecord(payload)) throw new Error('its input is not a JSON object');
  return payload;
}

/** Resolves only when the client can read all of it, and rejects if the client has gone. */
export function writeLine(stream: NodeJS.WriteStream, text: string): Promise<void> {
  return new Promise((resolve, reject) => {
    stream.on('error', reject).write(`${text}\n`, (error) => (error ? reject(error) : resolve()));
  });
}
