import type { Socket } from 'node:net';

/** Notices a server that owes an answer and sends nothing. An answer that arrives slowly is no silence. */
export class Watchdog {
  readonly #socket: Socket;
  readonly #onSilence: () => void;
  /** Oldest first, as the server answers in order. */
  readonly #owed = new Set<{ limitMs: number }>();
  #timer: NodeJS.Timeout | undefined;

  constructor(socket: Socket, onSilence: () => void) {
    this.#socket = socket;
    this.#onSilence = onSilence;
  }

  async expect<T>(answer: Promise<T>, limitMs: number): Promise<T> {
    const owed = { limitMs };
    if (this.#owed.add(owed).size === 1) this.#restart();
    try {
      return await answer;
    } finally {
      this.#owed.delete(owed);
      this.#restart();
    }
  }

  #restart(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const [oldest] = this.#owed;
    if (!oldest) return;
    const progress = (): string => `${this.#socket.connecting} ${this.#socket.bytesRead}`;
    const before = progress();
    const judge = (): void => {
      if (this.#timer !== timer) return;
      if (progress() === before) this.#onSilence();
      else this.#restart();
    };
    // If this process was busy or suspended, the answer may be waiting unread. Sockets are read before immediates run.
    const timer = setTimeout(() => setImmediate(judge), oldest.limitMs).unref();
    this.#timer = timer;
  }
}
