import { pipeline } from 'node:stream';
import { type JSONRPCMessage, ProtocolErrorCode, type RequestId } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { LineLimit } from './line-limit.js';
import type { Outbox } from './outbox.js';

/** A hook's input may have 32 MiB. A client may pass it as a JSON string, whose escapes can double that. */
const MOST_REQUEST_BYTES = 64 * 1024 * 1024;
const TOO_LARGE = 'The request is over the limit of 64 MiB, and was not carried out. Put large data in a file.';

/** Tells the outbox what the SDK keeps to itself: that a result has left the process, or was cancelled after that. */
export class ReportingTransport extends StdioServerTransport {
  readonly #outbox: Outbox;

  constructor(outbox: Outbox) {
    const input = new LineLimit(MOST_REQUEST_BYTES, (id) => this.#refuseTooLarge(id));
    super(input, process.stdout, { maxBufferSize: Infinity });
    this.#outbox = outbox;
    // A failure reaches the SDK as an error of `input`.
    pipeline(process.stdin, input, () => {});
  }

  #refuseTooLarge(id: RequestId | undefined): void {
    const error = { code: ProtocolErrorCode.InvalidRequest, message: TOO_LARGE };
    if (id === undefined) this.onerror?.(new Error(TOO_LARGE));
    else this.send({ jsonrpc: '2.0', id, error }).catch(() => {});
  }

  override start(): Promise<void> {
    const deliver = this.onmessage;
    this.onmessage = (message) => {
      if ('method' in message && message.method === 'notifications/cancelled') {
        this.#outbox.cancelled(message.params?.requestId as RequestId);
      }
      deliver?.(message);
    };
    return super.start();
  }

  override send(message: JSONRPCMessage): Promise<void> {
    const sending = super.send(message);
    if (!('method' in message) && message.id !== undefined) {
      const flushed = (): Promise<boolean> =>
        new Promise((resolve) => process.stdout.write('', (error) => resolve(!error)));
      this.#outbox.sending(message.id, () =>
        sending.then(
          () => 'result' in message && flushed(),
          () => false,
        ),
      );
    }
    return sending;
  }
}
