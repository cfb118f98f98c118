import type { JSONRPCMessage, RequestId } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import type { Outbox } from './outbox.js';

/** Tells the outbox what the SDK keeps to itself: that a result has left the process, or was cancelled after that. */
export class ReportingTransport extends StdioServerTransport {
  readonly #outbox: Outbox;

  constructor(outbox: Outbox) {
    super();
    this.#outbox = outbox;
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
