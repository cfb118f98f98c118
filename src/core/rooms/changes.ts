import { steadyNow } from '../../base/clock.js';
import { isRunning } from '../../base/processes.js';
import type { Transactions } from '../../store/store.js';

/**
 * Yields at once, then whenever the room may have changed, until the signal aborts or the time is up.
 * It subscribes before it first yields, so nothing falls between a look and the wait that follows.
 */
export async function* changes(
  store: Transactions,
  room: number,
  signal?: AbortSignal,
  timeoutMs = Infinity,
): AsyncGenerator<void> {
  const deadline = steadyNow() + timeoutMs;
  let rung = false;
  let resume = (): void => {};
  const wake = (): void => {
    rung = true;
    resume();
  };
  const unwatch = timeoutMs > 0 ? store.watch(room, wake) : undefined;
  signal?.addEventListener('abort', wake);
  try {
    while (!signal?.aborted) {
      rung = false;
      yield;
      const left = deadline - steadyNow();
      if (left <= 0) return;
      if (rung) continue;
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        resume = resolve;
        timer = setTimeout(resolve, Math.min(left, store.pollMs));
      });
      clearTimeout(timer);
    }
  } finally {
    unwatch?.();
    signal?.removeEventListener('abort', wake);
  }
}

/** Whether a call that recorded its wait in the store is still in it. */
export function isStillWaiting({ waitsUntil, waiter }: { waitsUntil: number; waiter: string }, now: number): boolean {
  return waitsUntil > now && isRunning(waiter) !== false;
}
