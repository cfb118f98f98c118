import type { RequestId } from '@modelcontextprotocol/server';
import { isRecord, parseJson } from '../base/files.js';

const [QUOTE, BACKSLASH, OPEN_OBJECT, CLOSE_OBJECT, OPEN_LIST, CLOSE_LIST] = Buffer.from('"\\{}[]');
const MOST_OUTLINE_BYTES = 4096;

/** The id that an error must carry, if the message is a request with a valid one. */
export function requestIdOf(message: unknown): RequestId | undefined {
  const id = isRecord(message) && 'method' in message ? message.id : undefined;
  return typeof id === 'string' || (typeof id === 'number' && Number.isInteger(id)) ? id : undefined;
}

/** Finds the id of a request that is too large to hold. It may come before or after the bulk, and the bulk may have an "id" too. */
export class RequestIdFinder {
  /** The message with its inner objects and lists emptied. */
  readonly #outline: number[] = [];
  #depth = 0;
  #inString = false;
  #escaped = false;

  read(piece: Buffer): void {
    for (const byte of piece) {
      const depthBefore = this.#depth;
      if (this.#escaped) this.#escaped = false;
      else if (byte === QUOTE) this.#inString = !this.#inString;
      else if (this.#inString) this.#escaped = byte === BACKSLASH;
      else if (byte === OPEN_OBJECT || byte === OPEN_LIST) this.#depth++;
      else if (byte === CLOSE_OBJECT || byte === CLOSE_LIST) this.#depth--;
      if (Math.min(depthBefore, this.#depth) <= 1 && this.#outline.length < MOST_OUTLINE_BYTES)
        this.#outline.push(byte);
    }
  }

  get id(): RequestId | undefined {
    return requestIdOf(parseJson(Buffer.from(this.#outline).toString()));
  }
}
