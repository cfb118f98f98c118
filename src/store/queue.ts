import { steadyNow } from '../base/clock.js';

/** Lets work through one at a time, in the order asked. A process's transactions all share one connection. */
export class Queue {
  #queue: Promise<unknown> = Promise.resolve();

  /** `waitedMs` counts from now, so time in the queue counts as waiting too. */
  run<T>(work: (waitedMs: () => number) => Promise<T>): Promise<T> {
    const asked = steadyNow();
    const result = this.#queue.then(() => work(() => steadyNow() - asked));
    this.#queue = result.catch(() => {});
    return result;
  }
}
