// A check is a read. What it writes afterwards may fail, so that a held lock or a full disk switches no protection off.
import { StoreFailure, StoreUnreachable } from '../base/errors.js';

/** How long such a write waits for the lock. */
export const BOOKKEEPING_MS = 500;

/** The write's result, or undefined if the store could not take it. */
export function tryToWrite<T>(write: Promise<T>): Promise<T | undefined> {
  return write.catch((error: unknown) => {
    if (error instanceof StoreFailure) return undefined;
    throw error;
  });
}

/**
 * The same, for a write that a read can stand in for. If the write has not reached the store in all its patience, nor will
 * the read. One with a deadline may only have given up before a restart was over.
 */
export function tryBeforeReading<T>(write: Promise<T>, deadline: number | undefined): Promise<T | undefined> {
  return write.catch((error: unknown) => {
    if (error instanceof StoreUnreachable && deadline === undefined) throw error;
    return tryToWrite(write);
  });
}
