// The SDK closes the connection when a line outgrows its buffer. This keeps such lines from it.
import { Transform, type TransformCallback } from 'node:stream';
import type { RequestId } from '@modelcontextprotocol/server';
import { RequestIdFinder } from './request-id.js';

const NEWLINE = 0x0a;

/** Passes on whole lines of up to `mostBytes`. A longer one is dropped as it comes, and reported when it ends. */
export class LineLimit extends Transform {
  #pieces: Buffer[] = [];
  #bytes = 0;
  #dropping: RequestIdFinder | undefined;

  constructor(
    private readonly mostBytes: number,
    private readonly onDropped: (id: RequestId | undefined) => void,
  ) {
    super();
  }

  override _transform(chunk: Buffer, _encoding: BufferEncoding, done: TransformCallback): void {
    for (let start = 0; start < chunk.length; ) {
      const newline = chunk.indexOf(NEWLINE, start);
      const end = newline < 0 ? chunk.length : newline + 1;
      this.#add(chunk.subarray(start, end));
      if (newline >= 0) this.#endLine();
      start = end;
    }
    done();
  }

  #add(piece: Buffer): void {
    this.#pieces.push(piece);
    this.#bytes += piece.length;
    if (this.#bytes <= this.mostBytes) return;
    this.#dropping ??= new RequestIdFinder();
    for (const dropped of this.#pieces.splice(0)) this.#dropping.read(dropped);
  }

  #endLine(): void {
    if (this.#dropping) this.onDropped(this.#dropping.id);
    this.#dropping = undefined;
    this.#bytes = 0;
    for (const piece of this.#pieces.splice(0)) this.push(piece);
  }
}
