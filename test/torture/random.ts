import { createHash } from 'node:crypto';

/** The same seed gives the same choices. */
export class Random {
  readonly #seed: string;
  #draws = 0;

  constructor(seed: string) {
    this.#seed = seed;
  }

  /** A whole number from 0 up to, but not including, the limit. */
  below(limit: number): number {
    const digest = createHash('sha256')
      .update(`${this.#seed} ${this.#draws++}`)
      .digest();
    return Math.floor((digest.readUInt32BE() / 2 ** 32) * limit);
  }

  /** For a task that runs beside this one, so that neither moves the other's draws. */
  fork(): Random {
    return new Random(`${this.#seed} fork ${this.#draws++}`);
  }

  oneIn(count: number): boolean {
    return this.below(count) === 0;
  }

  pick<Item>(items: readonly Item[]): Item | undefined {
    return items[this.below(items.length)];
  }
}
