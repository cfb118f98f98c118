import { steadyNow } from '../base/clock.js';
import { StoreFailure } from '../base/errors.js';

/** Work was still in the queue at its deadline. */
export class Overdue extends Error {
  /** Whether the work ahead of it was waiting for another process's lock. */
  readonly blocked: boolean;

  constructor(blocked: boolean) {
    super('its turn did not come in time');
    this.blocked = blocked;
  }
}

type Admission = 'turn' | 'overtake';

interface Waiter {
  mayOvertake: boolean;
  admit(admission: Admission): void;
}

/** Lets work through one at a time, in the order asked, because a connection holds one transaction at a time. */
export class Queue {
  readonly #waiters = new Set<Waiter>();
  #busy = false;
  #blocked = false;

  get isIdle(): boolean {
    return !this.#busy;
  }

  /** `overtake` runs in place of `work`, and out of turn, if the work ahead is blocked. */
  async run<T>(work: () => Promise<T>, deadline = Infinity, overtake?: () => Promise<T>): Promise<T> {
    if (this.#busy) {
      const admission = this.#blocked && overtake ? 'overtake' : await this.#wait(deadline, overtake !== undefined);
      if (overtake && admission === 'overtake') return overtake();
    }
    this.#busy = true;
    try {
      return await work();
    } finally {
      const [next] = this.#waiters;
      this.#blocked = false;
      this.#busy = next !== undefined;
      next?.admit('turn');
    }
  }

  /** The work whose turn it is says whether it is waiting for another process's lock. */
  setBlocked(blocked: boolean): void {
    this.#blocked = blocked;
    if (blocked) for (const waiter of this.#waiters) if (waiter.mayOvertake) waiter.admit('overtake');
  }

  #wait(deadline: number, mayOvertake: boolean): Promise<Admission> {
    return new Promise((resolve, reject) => {
      const giveUp = (): void => {
        this.#waiters.delete(waiter);
        reject(new Overdue(this.#blocked));
      };
      const timer = deadline === Infinity ? undefined : setTimeout(giveUp, Math.max(0, deadline - steadyNow()));
      const waiter: Waiter = {
        mayOvertake,
        admit: (admission) => {
          clearTimeout(timer);
          this.#waiters.delete(waiter);
          resolve(admission);
        },
      };
      this.#waiters.add(waiter);
    });
  }
}

// How both engines say who holds the write lock.

export interface LockHolder {
  pid: number;
  /** Given if the process cannot be looked at from here. */
  machine?: string;
  suspended: boolean;
}

/** `store` starts the sentence, as in "The store in /home/me". */
export function lockedBy(store: string, holder: LockHolder | undefined): StoreFailure {
  if (!holder) return new StoreFailure(`${store} is locked by another process.`, 'Nothing was changed. Try again.');
  const { pid, machine, suspended } = holder;
  if (suspended)
    return new StoreFailure(
      `${store} is locked by process ${pid}, which is suspended.`,
      `Nothing was changed. Resume it with \`fg\` in its terminal or \`kill -CONT ${pid}\`, or end it. Try again then.`,
    );
  return new StoreFailure(
    `${store} is locked by process ${pid}${machine ? ` on ${machine}` : ''}.`,
    `Nothing was changed. Try again${machine ? ', and if it stays locked, see whether that process is suspended' : ''}.`,
  );
}
