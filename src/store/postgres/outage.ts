import { mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** After this, the next hook tries the database again. */
const KEPT_MS = 4000;

/** Remembers that the database was just found to be down. A file tells the other processes, as each hook may be a new one. */
export class Outage {
  readonly #file: string;
  /** Stands in for the file in a home that cannot be written. */
  #foundAt = 0;

  /** `location` has no password. */
  constructor(home: string, location: string) {
    this.#file = join(home, `down-${location.replace(/\W+/g, '-').slice(-200)}`);
  }

  get isKnown(): boolean {
    return [this.#foundAt, this.#fileTime()].some((at) => Math.abs(Date.now() - at) < KEPT_MS);
  }

  #fileTime(): number {
    try {
      return statSync(this.#file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    } catch {
      return 0;
    }
  }

  record(): void {
    try {
      mkdirSync(dirname(this.#file), { recursive: true, mode: 0o700 });
      writeFileSync(this.#file, '', { mode: 0o600 });
    } catch {
      this.#foundAt = Date.now();
    }
  }

  clear(): void {
    this.#foundAt = 0;
    try {
      if (this.#fileTime() > 0) rmSync(this.#file);
    } catch {
      // It expires by itself.
    }
  }
}
