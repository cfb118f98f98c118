import { steadyNow } from '../../base/clock.js';
import { isRunning, thisProcess } from '../../base/processes.js';
import type { Transactions } from '../../store/store.js';
import type { Wait } from '../../store/waits.js';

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

/**
 * Tries at once, and again at each change of the room, until a try succeeds or the time is up. Each is told how long
 * the caller would go on waiting. The last is told 0, so that it can end the wait in the store.
 */
export async function keepTrying<T extends { room: number }>(
  connection: { readonly store: Transactions },
  seconds: number,
  signal: AbortSignal,
  attempt: (msLeft: number) => Promise<T>,
  isOver: (outcome: T) => boolean,
): Promise<T> {
  const deadline = steadyNow() + seconds * 1000;
  const msLeft = (): number => Math.max(0, deadline - steadyNow());
  const first = await attempt(msLeft());
  if (isOver(first) || seconds === 0) return first;
  for await (const _ of changes(connection.store, first.room, signal, msLeft())) {
    const outcome = await attempt(msLeft());
    if (isOver(outcome)) return outcome;
  }
  return attempt(0);
}

/** Whether a call that recorded its wait in the store is still in it. */
export function isStillWaiting({ waitsUntil, waiter }: Wait, now: number): boolean {
  return waitsUntil > now && isRunning(waiter) !== false;
}

/** The times of a wait of this process. It goes on from `earlier`, if that is not over. */
export function waitingFor(ms: number, now: number, earlier?: Wait): Pick<Wait, 'since' | 'waitsUntil' | 'waiter'> {
  return {
    since: earlier && isStillWaiting(earlier, now) ? earlier.since : now,
    waitsUntil: Math.min(Math.round(now + ms), Number.MAX_SAFE_INTEGER),
    waiter: thisProcess(),
  };
}
