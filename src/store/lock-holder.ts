// How both engines say who holds the write lock.
import { StoreFailure } from '../base/errors.js';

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
