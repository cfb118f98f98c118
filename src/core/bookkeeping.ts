// A check is a read. What it writes afterwards may fail, so that a held lock or a full disk switches no protection off.
import { StoreFailure } from '../base/errors.js';

/** How long such a write waits for the lock. */
export const BOOKKEEPING_MS = 500;

/** The write's result, or undefined if the store could not take it. */
export function tryToWrite<T>(write: Promise<T>): Promise<T | undefined> {
  return write.catch((error: unknown) => {
    if (error instanceof StoreFailure) return undefined;
    throw error;
  });
}
