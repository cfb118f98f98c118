import type { Socket } from 'node:net';

/** Silence is counted in looks, not on the clock, so time in which this process was busy or suspended counts for little. */
const LOOK_MS = 100;

/** Notices a server that owes an answer and sends nothing. An answer that arrives slowly is no silence. */
export class Watchdog {
  readonly #socket: Socket;
  readonly #onSilence: () => void;
  /** Oldest first, as the server answers in order. */
  readonly #owed = new Set<{ limitMs: number }>();
  #timer: NodeJS.Timeout | undefined;
  #bytesRead = 0;
  #silentMs = 0;

  constructor(socket: Socket, onSilence: () => void) {
    this.#socket = socket;
    this.#onSilence = onSilence;
    socket.once('connect', () => this.#heard());
  }

  async expect<T>(answer: Promise<T>, limitMs: number): Promise<T> {
    const owed = { limitMs };
    if (this.#owed.add(owed).size === 1) this.#timer = setInterval(() => this.#look(), LOOK_MS).unref();
    try {
      return await answer;
    } finally {
      this.#owed.delete(owed);
      if (this.#owed.size === 0) clearInterval(this.#timer);
      this.#heard();
    }
  }

  #heard(): void {
    this.#bytesRead = this.#socket.bytesRead;
    this.#silentMs = 0;
  }

  #look(): void {
    const [oldest] = this.#owed;
    this.#silentMs += LOOK_MS;
    if (this.#socket.bytesRead !== this.#bytesRead) this.#heard();
    else if (oldest && this.#silentMs >= oldest.limitMs) this.#onSilence();
  }
}
