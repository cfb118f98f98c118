import type { RequestId } from '@modelcontextprotocol/server';
import type { Handover } from '../core/mail/handover.js';

/** A cancellation that comes this soon after a result may have crossed it, and the client has then dropped the result. */
const CROSSING_MS = 1000;
/** After so many late cancellations in a row it is the client's habit. Heeding them would repeat mail for ever. */
const HABIT = 5;

interface Entry {
  handover: Handover;
  /** Settles when the result has been written and recorded. */
  sent?: Promise<void>;
  revocable: boolean;
}

/** Records a result's messages as seen once the transport has written it, and not if the client cancelled. */
export class Outbox {
  readonly #entries = new Map<RequestId, Entry>();
  #lateInARow = 0;

  expect(id: RequestId, handover: Handover, signal: AbortSignal, revocable: boolean): void {
    const entry: Entry = { handover, revocable };
    const drop = (): void => {
      if (!entry.sent && this.#entries.delete(id)) void handover.abandon();
    };
    this.#entries.set(id, entry);
    if (signal.aborted) drop();
    else signal.addEventListener('abort', drop, { once: true });
  }

  /** `written` is asked only if the result carries messages. */
  sending(id: RequestId, written: () => Promise<boolean>): void {
    const entry = this.#entries.get(id);
    if (!entry) return;
    entry.sent = written().then((succeeded) => {
      setTimeout(() => {
        if (this.#entries.get(id) !== entry) return;
        this.#entries.delete(id);
        this.#lateInARow = 0;
      }, CROSSING_MS).unref();
      entry.revocable &&= succeeded;
      void (succeeded ? entry.handover.confirm() : entry.handover.abandon());
    });
  }

  cancelled(id: RequestId): void {
    const entry = this.#entries.get(id);
    if (!entry?.sent) return;
    this.#entries.delete(id);
    if (++this.#lateInARow <= HABIT)
      void entry.sent.then(() => (entry.revocable ? entry.handover.revoke() : undefined));
  }
}
