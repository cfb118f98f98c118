// A block is a run of consecutive messages as one gzipped JSON array. Only this folder knows that blocks exist.
import { gunzip, gunzipSync, gzipSync } from 'node:zlib';
import { insert } from '../sql.js';
import type { Tx } from '../store.js';
import { damagedAt, type Message, type NewMessage } from './message.js';

export const BLOCK_MESSAGES = 256;
/** Bounds the time and memory that reading one block takes. */
const BLOCK_CHARACTERS = 1024 * 1024;
/** A usual block then unzips in one step. */
const UNZIP = { chunkSize: 128 * 1024 };

export interface Block {
  firstId: number;
  data: Uint8Array;
}

export async function writeBlocks(tx: Tx, room: number, firstId: number, messages: NewMessage[]): Promise<void> {
  let run: NewMessage[] = [];
  let characters = 0;
  for (const [index, message] of messages.entries()) {
    run.push(message);
    characters += message.content.length;
    if (run.length < BLOCK_MESSAGES && characters < BLOCK_CHARACTERS && index < messages.length - 1) continue;
    const lastId = firstId + index;
    const newestAt = Math.max(...run.map(({ timestamp }) => timestamp));
    await insert(tx, 'blocks', { room, lastId, firstId: lastId - run.length + 1, newestAt, data: pack(run) });
    run = [];
    characters = 0;
  }
}

/** Texts stand together and times are differences, which both compress better than a list of whole messages. */
type Packed = [texts: string[], steps: number[], rest: Omit<NewMessage, 'content' | 'timestamp'>[]];

function pack(messages: NewMessage[]): Uint8Array {
  const packed: Packed = [
    messages.map(({ content }) => content),
    messages.map(({ timestamp }, index) => timestamp - (messages[index - 1]?.timestamp ?? 0)),
    messages.map(({ content: _content, timestamp: _timestamp, ...rest }) => rest),
  ];
  return gzipSync(JSON.stringify(packed));
}

function parse({ firstId }: Block, json: Buffer): Message[] {
  const [texts, steps, rest] = JSON.parse(json.toString()) as Packed;
  let timestamp = 0;
  return rest.map((fields, index) => {
    timestamp += steps[index] ?? 0;
    return Object.assign(fields, { id: firstId + index, timestamp, content: texts[index] ?? '' });
  });
}

export function unpack(block: Block): Message[] {
  try {
    return parse(block, gunzipSync(block.data, UNZIP));
  } catch (cause) {
    throw damagedAt(block.firstId, cause);
  }
}

/** Unzips on another thread, so it must not be awaited inside a transaction. */
export async function unpackAside(block: Block): Promise<Message[]> {
  try {
    const json = await new Promise<Buffer>((resolve, reject) =>
      gunzip(block.data, UNZIP, (error, bytes) => (error ? reject(error) : resolve(bytes))),
    );
    return parse(block, json);
  } catch (cause) {
    throw damagedAt(block.firstId, cause);
  }
}
