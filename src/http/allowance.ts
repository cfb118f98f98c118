import { steadyNow } from '../base/clock.js';

/** What one token may ask of one process. An agent makes a call every few seconds, and a few at once. */
export const TOKEN_LIMITS = { perSecond: 20, burst: 200, atOnce: 16 } as const;

/** A bucket that holds `burst` requests and refills at `perSecond`. */
export class Allowance {
  #left: number = TOKEN_LIMITS.burst;
  #countedAt = steadyNow();

  #refill(): number {
    const now = steadyNow();
    this.#left = Math.min(TOKEN_LIMITS.burst, this.#left + ((now - this.#countedAt) / 1000) * TOKEN_LIMITS.perSecond);
    this.#countedAt = now;
    return this.#left;
  }

  /** Whether one more request is allowed now. */
  take(): boolean {
    if (this.#refill() < 1) return false;
    this.#left--;
    return true;
  }

  get isFull(): boolean {
    return this.#refill() === TOKEN_LIMITS.burst;
  }
}
